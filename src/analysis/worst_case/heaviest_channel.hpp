#pragma once

#include "analysis/worst_case/hosts.hpp"
#include "routing/paths.hpp"

namespace loadline::analysis {

/// Replaces `worst` with ever worse permutations for an oblivious routing, the last being the worst of all. A channel's
/// load is a sum over pairs, so its worst permutation is a heaviest matching. Throws Stopped.
void load_heaviest_channel(const routing::Paths& paths, const Hosts& hosts, const Deadline& deadline,
                           std::vector<Rate>& worst);

}  // namespace loadline::analysis
