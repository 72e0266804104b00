#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "loadline/topology.hpp"

namespace loadline {

/// Which terminal each rank of a job runs on.
class Placement {
 public:
  /// `names` is a list of terminals' names, numbers or Slurm host ranges; `terminals` is a list of ids.
  enum class Kind { none, linear, random, file, names, terminals };

  /// No placement, so a job must fill the network.
  Placement() = default;
  /// Parses "linear", "random", a host range such as "node[01-16]", or the name of a file, which is not read yet.
  Placement(std::string_view spec);
  Placement(const char* spec) : Placement(std::string_view(spec)) {}
  Placement(const std::string& spec) : Placement(std::string_view(spec)) {}
  /// Rank r runs on entry r.
  Placement(std::vector<TerminalId> terminals) : kind_(Kind::terminals), terminals_(std::move(terminals)) {}
  explicit Placement(std::vector<std::string> names) : kind_(Kind::names), names_(std::move(names)) {}

  Kind kind() const { return kind_; }
  bool empty() const { return kind_ == Kind::none; }
  /// What it was parsed from, or "the given list".
  std::string spec() const { return spec_.empty() && !empty() ? "the given list" : spec_; }
  const std::vector<TerminalId>& terminals() const { return terminals_; }
  const std::vector<std::string>& names() const { return names_; }

 private:
  Kind kind_ = Kind::none;
  std::string spec_;
  std::vector<TerminalId> terminals_;
  std::vector<std::string> names_;
};

}  // namespace loadline
