#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "loadline/topology.hpp"

namespace loadline::topology {

/// Each router's terminals, in ascending order. A terminal's position among them is its slot.
class Slots {
 public:
  explicit Slots(const Topology& topology) : first_(topology.routers() + 1), terminals_(topology.terminals().size()) {
    for (const Terminal& terminal : topology.terminals()) ++first_[terminal.router];
    most_ = std::ranges::max(first_);
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    for (TerminalId id = terminals_.size(); id-- > 0;) terminals_[--first_[topology.terminals()[id].router]] = id;
  }

  std::span<const TerminalId> on(RouterId router) const {
    return std::span(terminals_).subspan(first_[router], first_[router + 1] - first_[router]);
  }
  /// The terminals of the fullest router.
  std::uint32_t most() const { return most_; }

 private:
  std::vector<std::uint32_t> first_;
  std::vector<TerminalId> terminals_;
  std::uint32_t most_ = 0;
};

}  // namespace loadline::topology
