#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "loadline/topology.hpp"

namespace loadline::topology {

/// Finds a name as it is; or, where only one fits, in another letter case or Unicode spelling, by its first word
/// ("node7" for "node7 HCA-1") or by the id in its brackets. A spreadsheet's "7.0" finds "7".
class NameIndex {
 public:
  explicit NameIndex(std::vector<std::string> names);
  static NameIndex of_routers(const Topology& topology);
  static NameIndex of_terminals(const Topology& topology);

  /// The name's place in the list.
  std::optional<std::uint32_t> find(std::string_view name) const;
  bool has_numbers() const { return has_numbers_; }
  /// The cause and the fix, for a name that is not found. `noun` says what the names are of.
  std::string why_not(std::string_view name, std::string_view noun) const;

 private:
  /// The first and the last name that a loose spelling fits.
  struct Fits {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  std::vector<std::string> names_;
  std::unordered_map<std::string, std::uint32_t> exact_;
  std::unordered_map<std::string, Fits> loose_;
  bool has_numbers_ = false;
};

}  // namespace loadline::topology
