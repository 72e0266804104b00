#pragma once

#include "core/settings.hpp"
#include "loadline/topology.hpp"

namespace loadline::topology {

/// The keys that fail links and routers, which every topology takes.
std::vector<Parameter> failure_parameters();

/// Whether the failures that `settings` asks for are drawn with the run's seed.
bool failures_use_seed(const Settings& settings);

/// Whether failures have left the router with no link.
inline bool has_failed(const Topology& topology, RouterId router) {
  const auto& intact = topology.parts().intact;
  return intact && topology.channels_from(router).empty() && !intact->channels_from(router).empty();
}

/// The network before any failure.
const Topology& undamaged(const Topology& topology);
/// For each channel of the undamaged network, its id now, or `no_channel`.
std::vector<ChannelId> surviving_ids(const Topology& damaged);

/// `intact` without the channels that are marked in `failed`, and with `notes` added.
Topology without_channels(const Topology& intact, const std::vector<bool>& failed,
                          const std::vector<std::string>& notes = {});

/// `intact` without the channels that `settings` fails. Routers and terminals keep their ids: a failed router only
/// loses its links. Under one seed, a larger share fails what a smaller one does, and more.
Topology with_failures(const Topology& intact, const Settings& settings, std::uint64_t seed);

}  // namespace loadline::topology
