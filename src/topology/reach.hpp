#pragma once

#include <vector>

#include "topology/search.hpp"

namespace loadline::topology {

/// Which routers can reach which. Built in linear time; not to be shared between threads.
class Reach {
 public:
  explicit Reach(const Topology& topology);

  /// An island is a largest set of routers that can all reach each other.
  std::uint32_t islands() const { return onward_.size(); }
  std::uint32_t island(RouterId router) const { return island_[router]; }
  /// Takes constant time unless one-way channels join islands; then it is quickest asked source by source.
  bool connects(RouterId from, RouterId to);

 private:
  std::vector<std::uint32_t> island_;
  std::vector<std::vector<std::uint32_t>> onward_;
  std::uint32_t explored_ = ~std::uint32_t{0};
  BreadthFirst from_explored_{0};
};

}  // namespace loadline::topology
