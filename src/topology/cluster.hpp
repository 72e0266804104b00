#pragma once

#include "core/settings.hpp"
#include "loadline/topology.hpp"

namespace loadline::topology {

/// The keys that make a cluster of any network: gbps, planes, node, scale-up, rails and relay.
std::vector<Parameter> cluster_parameters();

/// `network` with the unit, the planes, the nodes and the rails that `settings` asks for.
/// Throws InputError, naming the key to change, if they do not fit it.
TopologyParts as_cluster(TopologyParts network, const Settings& settings);

/// The network of which this one holds copies, or else this one.
inline const Topology& one_copy(const Topology& topology) {
  return topology.parts().copies ? *topology.parts().copies->original : topology;
}

}  // namespace loadline::topology
