#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loadline::topology {

/// Slurm's lists of hosts, such as "login,rack[1-2]-n[01-16,20]". One object serves all the lists of one file.
class HostLists {
 public:
  /// Counts a list's names, without making them, against one limit for the whole file. Throws InputError, starting
  /// with `place`, if the list is malformed or passes that limit.
  void check(std::string_view list, const std::string& place);
  /// Only for a list that has been checked.
  static std::vector<std::string> expand(std::string_view list);

 private:
  double names_ = 0;
  double letters_ = 0;
};

}  // namespace loadline::topology
