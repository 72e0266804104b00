#pragma once

#include <span>
#include <vector>

#include "core/parallel.hpp"

namespace loadline::lp {

/// Divides [0, count) into about `pieces` ranges and calls `task(begin, end, own)` for each, where `own` is a vector of
/// zeros that the task adds to. Sets `total` to the sum of those vectors. They are summed in order, so rounding does
/// not depend on the number of threads.
template <class Real, class Task>
void parallel_sum(std::size_t count, std::size_t pieces, std::span<Real> total, const Task& task) {
  // An even number of pieces divides well among threads. It is kept small, as each piece needs its own copy of `total`.
  pieces = pieces < 2 ? 1 : std::min<std::size_t>(pieces, 16) & ~std::size_t{1};
  std::vector<std::vector<Real>> others(pieces - 1);
  std::fill(total.begin(), total.end(), Real{0});
  parallel_for(pieces, [&](std::size_t piece) {
    if (piece > 0) others[piece - 1].resize(total.size());
    task(count * piece / pieces, count * (piece + 1) / pieces, piece == 0 ? total : std::span(others[piece - 1]));
  });
  for (const std::vector<Real>& other : others) {
#pragma omp simd
    for (std::size_t at = 0; at < total.size(); ++at) total[at] += other[at];
  }
}

}  // namespace loadline::lp
