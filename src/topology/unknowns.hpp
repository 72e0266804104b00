#pragma once

#include "loadline/run.hpp"
#include "loadline/topology.hpp"

namespace loadline::topology {

/// How much of a network a computation needs. Each includes those before it.
enum class Need { shape, links, speeds, latencies };

/// Throws InputError, naming the key that settles it, if the network's file leaves open a value that is needed.
inline void require_known(const Topology& network, Need need) {
  const auto& [links, speeds, latencies] = network.parts().unknown;
  if (need >= Need::links && !links.empty()) throw InputError(links);
  if (need >= Need::speeds && !speeds.empty()) throw InputError(speeds);
  if (need >= Need::latencies && !latencies.empty()) throw InputError(latencies);
}

}  // namespace loadline::topology
