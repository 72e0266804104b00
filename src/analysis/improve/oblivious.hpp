#pragma once

#include "analysis/improve/oblivious_lp.hpp"

namespace loadline::analysis {

struct BestOblivious {
  ObliviousRouting routing;
  double upper_bound = HUGE_VAL;  ///< On the throughput of any oblivious routing within the limit on the stretch.
  bool stopped = false;
};

/// The routing with the best worst case among those with at most this stretch, which may be infinite, and of those the
/// one with the least stretch. Both are within `gap` (at least 1e-6) of their bounds, and nearer where that takes
/// little work. `known` is empty, or a routing within the limit to improve on.
BestOblivious best_oblivious(ObliviousLp& lp, ObliviousRouting known, double most_stretch, double gap,
                             const Deadline& deadline);

}  // namespace loadline::analysis
