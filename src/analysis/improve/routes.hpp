#pragma once

#include "analysis/audit/audit.hpp"
#include "analysis/improve/search.hpp"
#include "loadline/throughput.hpp"
#include "routing/forwarding/port_tables.hpp"

namespace loadline::analysis {

struct ImprovedRoutes {
  Improvement throughput;  ///< `before` is 0 if the given routes lose traffic.
  Topology fabric;         ///< The network as InfiniBand addresses it, with a terminal for each port.
  std::shared_ptr<const routing::PortTables> tables;
  Audit audit;                         ///< Of those tables, which have passed it.
  bool had_credit_loop = false;        ///< The given routes, on one virtual lane.
  std::uint64_t undelivered = 0;       ///< The pairs that the given routes lose.
  std::optional<std::size_t> changes;  ///< The entries that differ, if the given routes are tables too.
  std::vector<double> loads_before;
  std::vector<double> loads;
};

/// Forwarding tables with no credit loop on one virtual lane that reach every LID, and that carry as much of `demand`
/// as the search can find. They are no worse than the routing of `given` if that is such tables itself. Throws
/// InputError if the network cannot be an InfiniBand fabric, or `most_changes` are too few for sound tables.
ImprovedRoutes improve_routes(const Topology& network, const Demand& demand, const ThroughputOptions& given,
                              std::optional<std::size_t> most_changes, const Search& search);

}  // namespace loadline::analysis
