#pragma once

#include <map>
#include <string>
#include <string_view>

#include "topology/formats/drawing.hpp"

namespace loadline::topology {

/// The lines of an edge list that are not links: NetBench's `KEY=VALUE` lines, and the comments that our writer adds.
class ListHeaders {
 public:
  /// Applies our comments, which must come before the links are added.
  ListHeaders(std::string_view text, Drawing& drawing);

  bool holds_line(std::size_t line) const;
  /// Checks NetBench's counts against the links, and marks the nodes that carry traffic.
  void apply_netbench(Drawing& drawing) const;

 private:
  struct Value {
    std::string text;
    std::size_t line = 0;
  };
  std::vector<bool> members(const std::string& key, const Drawing& drawing) const;

  std::map<std::string, Value> netbench_;
  std::vector<std::size_t> lines_;
};

}  // namespace loadline::topology
