#pragma once

#include "analysis/worst_case/hosts.hpp"
#include "routing/paths.hpp"

namespace loadline::analysis {

/// `load_heaviest_channel` for a routing by terminal. A channel's worst permutation is a largest matching among the
/// pairs whose routes cross it. Unless `drops_lost`, it throws InputError if a route among the hosts does not arrive.
void load_heaviest_route(const routing::Forwarding& forwarding, const Hosts& hosts, bool drops_lost,
                         std::vector<Rate>& worst);

}  // namespace loadline::analysis
