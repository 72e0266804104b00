#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loadline::topology {

/// Slurm's lists of hosts, such as "login,rack[1-2]-n[01-16,20]". One object serves all the lists of one file.
class HostLists {
 public:
  /// Throws InputError, starting with `place`, if the list is malformed or takes the file past its limit of names.
  std::vector<std::string> expand(std::string_view list, const std::string& place);

 private:
  double names_ = 0;
  double letters_ = 0;
};

}  // namespace loadline::topology
