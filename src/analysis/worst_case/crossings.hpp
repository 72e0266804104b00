// Which pairs of hosts cross each channel under an oblivious routing, and how often.
#pragma once

#include "analysis/worst_case/hosts.hpp"
#include "routing/paths.hpp"

namespace loadline::analysis {

inline constexpr std::string_view smaller_search = "use a smaller network, or ‹traffic=adversarial›";

/// How often a flit between two hosts is expected to cross one channel.
struct PairCrossing {
  std::uint32_t from;
  std::uint32_t to;
  double times;
};
using PairCrossings = std::vector<PairCrossing>;

/// Every channel, or where the network's symmetry makes channels alike, the narrowest of each kind.
std::vector<ChannelId> channels_to_try(const routing::Paths& paths, const Hosts& hosts);

/// These two give a list for each of the channels.
std::vector<PairCrossings> minimal_crossings(const routing::Paths& paths, const Hosts& hosts,
                                             std::span<const ChannelId> channels, const Deadline& deadline);
std::vector<PairCrossings> detour_crossings(const routing::Paths& paths, const Hosts& hosts,
                                            std::span<const ChannelId> channels, const Deadline& deadline);

/// For each of the channels, a load that no permutation passes under minimal routing. It keeps no pairs, which in a
/// tree are very many.
std::vector<double> minimal_bounds(const routing::Paths& paths, const Hosts& hosts, std::span<const ChannelId> channels,
                                   const Deadline& deadline);

}  // namespace loadline::analysis
