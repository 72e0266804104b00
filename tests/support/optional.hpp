#pragma once

#include <cstdlib>
#include <string>

// What a machine may lack. `scripts/setup test` installs all of it on Debian.
namespace loadline::test {

/// For `doctest::skip`.
inline bool has_program(const std::string& name) {
  return std::system(("command -v " + name + " >/dev/null").c_str()) == 0;
}

/// Whether this build has Open MPI, and can start it.
inline bool has_mpi() {
#ifdef LOADLINE_WITH_MPI
  return has_program("mpirun");
#else
  return false;
#endif
}

}  // namespace loadline::test
