#pragma once

#include "analysis/scenario.hpp"
#include "loadline/splits.hpp"

// Why a throughput is what it is. A `fabric` is a finished result of `solve_fabric` in which some traffic crosses a
// channel. What speaks of flows needs its splits.
namespace loadline::analysis {

/// `solve_throughput` with the option `fabric_only`.
Throughput solve_fabric(const Topology& topology, const Demand& demand, const ThroughputOptions& options,
                        const RunControl& control);

/// Many sets of prices prove one limit, and a solver's treats like channels unalike. This gives channels of one class,
/// capacity and load under `min` their mean price, if that proves as much; and puts equally dear bottlenecks in order.
void tidy_prices(const Workload& workload, const ThroughputOptions& options, Throughput& fabric);

/// The flows that cross a channel, each with the flits per cycle that it puts there at the fabric's limit, most first.
std::vector<Flow> flows_through(const Throughput& fabric, ChannelId channel);

/// The prices as tolls, scaled so that the dearest channel charges 1 for each flit.
struct Tolls {
  /// The channels of one class and toll; or where tolls are many, those of one class that have any, or have none.
  struct Band {
    ChannelId example = 0;
    std::size_t channels = 0;
    double least = 0, most = 0;
    double income = 0;
  };
  std::vector<Band> bands;  ///< Dearest first.
  std::size_t tolled = 0;
  bool all_equal = false;  ///< Every toll is 0 or 1, so a path's cost counts its tolled channels.
  double income = 0;       ///< In a cycle, with every channel full.
  double bill = 0;         ///< In a cycle at load 1, with every flow on its cheapest allowed paths.
  /// Of the traffic between routers, what has no path at all without a tolled channel. Empty without the splits.
  std::optional<double> cut_share;
};
/// `fabric` must have an upper bound, which is `income / bill`.
Tolls tolls_of(const Topology& topology, const Throughput& fabric);

struct BundleUse {
  std::string label;
  bool minimal = false;
  double share = 0;
  double hops = 0;
  double toll = 0;  ///< For one flit.
};
/// The bundles of one flow: minimal ones first, and then the most used.
std::vector<BundleUse> split_of_flow(const Topology& topology, const Throughput& fabric, std::size_t flow);

}  // namespace loadline::analysis
