#pragma once

#include <memory>

#include "throughput/kernels/block_table.hpp"

namespace loadline::throughput {

/// A flow, seen from one of its ends.
struct FlowEnd {
  std::uint32_t flow = 0;
  std::uint32_t other = 0;  ///< The place of the other end.
};

/// The general kernel's view of some flows.
struct TableLayout {
  /// The flows at one place that have intermediates: those that leave its group, and those that do not.
  struct Ends {
    std::vector<FlowEnd> outer, inner;
    bool empty() const { return outer.empty() && inner.empty(); }
  };
  struct Direct {
    std::size_t cell = 0;
    std::uint32_t lane = 0;
  };

  std::shared_ptr<const BlockTable> table;
  std::size_t slots = 0;
  std::array<std::vector<Ends>, 2> ends;  ///< At each source, and at each destination.
  std::vector<Direct> direct;             ///< Where each flow's minimal paths are, if the blocks count paths.
};

}  // namespace loadline::throughput
