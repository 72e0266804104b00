#pragma once

#include <fmt/format.h>

#include <functional>
#include <utility>

#include "core/deadline.hpp"

namespace loadline::lp {

/// While this object exists, its receiver gets the bounds that solves on this thread report as they go. Those bounds
/// are estimates, not yet certified.
class BoundsWatch {
 public:
  using Receiver = std::function<void(std::size_t step, double least, double most)>;

  explicit BoundsWatch(Receiver receiver) : outer_(std::exchange(current, std::move(receiver))) {}
  ~BoundsWatch() { current = std::move(outer_); }
  BoundsWatch(const BoundsWatch&) = delete;
  BoundsWatch& operator=(const BoundsWatch&) = delete;

  inline static thread_local Receiver current;

 private:
  Receiver outer_;
};

/// Reports progress. `least` and `most` are the lower and upper bound on the fabric's throughput.
inline void report_bounds(const Deadline& deadline, std::size_t step, double least, double most) {
  deadline.progress(fmt::format("step {}: the fabric's throughput is between {:.5g} and {:.5g}", step, least, most));
  if (BoundsWatch::current) BoundsWatch::current(step, least, most);
}

}  // namespace loadline::lp
