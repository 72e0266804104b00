#pragma once

#include <string>
#include <string_view>

#include "loadline/run.hpp"

namespace loadline {

/// Work that might fit if it had the machine to itself.
struct MemoryRefusal : InputError {
  using InputError::InputError;
};

/// The least that any control group of this process, or any above one, has left, under cgroup v1 or v2. /proc and /sys
/// are looked for below `root`.
double free_in_control_groups(const std::string& root = "");

/// The bytes that this process may still take, under the machine's, its control group's and its own limits.
double available_memory();

/// Throws MemoryRefusal if `bytes` will not fit: "WHAT needs about ..., past the limit of ...; ADVICE".
void require_memory(double bytes, std::string_view what, std::string_view advice);

}  // namespace loadline
