#pragma once

#include "analysis/worst_case/hosts.hpp"
#include "routing/paths.hpp"

namespace loadline::analysis {

/// The search below looks at every pair of hosts.
inline constexpr TerminalId most_hosts_with_ports = 1024;

/// Replaces `worst` with the permutation of hosts with several ports that saturates a channel, or else a port, at the
/// least load. `paths` is an oblivious routing on `network`. Throws InputError past the limit above, and Stopped.
void load_heaviest_between_hosts(const Topology& network, const routing::Paths& paths, const Hosts& hosts,
                                 const Deadline& deadline, std::vector<Rate>& worst);

/// A candidate for a heuristic: the same within the limit. Past it, all hosts of a node send to one position, and so
/// through one NIC if they use a relay.
void load_heavily_between_hosts(const Topology& network, const routing::Paths& paths, const Hosts& hosts,
                                const Deadline& deadline, std::vector<Rate>& worst);

}  // namespace loadline::analysis
