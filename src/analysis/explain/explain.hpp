#pragma once

#include "analysis/scenario.hpp"
#include "loadline/splits.hpp"

// Why a throughput is what it is. A parameter named `fabric` is a finished result of a solve with `fabric_only`, in
// which some traffic crosses a channel. The functions about flows also need its splits.
namespace loadline::analysis {

/// `solve_throughput` with the option `fabric_only`.
Throughput solve_fabric(const Topology& topology, const Demand& demand, const ThroughputOptions& options,
                        const RunControl& control);

/// Many sets of prices prove the same limit, and a solver may price similar channels differently. This gives channels
/// of the same class, capacity and load under `min` their mean price, provided that the bound stays as tight.
void tidy_prices(const Workload& workload, const ThroughputOptions& options, Throughput& fabric);

/// The flows that cross a channel, each with the flits per cycle that it puts there at the fabric's limit, most first.
std::vector<Flow> flows_through(const Throughput& fabric, ChannelId channel);

/// The upper bound as an argument from dual prices, which are scaled so that the highest is 1.
struct Proof {
  /// The channels of one class and price. If there are many prices: those of one class that have a price, or have none.
  struct Band {
    ChannelId example = 0;
    std::size_t channels = 0;
    double least = 0, most = 0;
    double capacity_value = 0;
  };
  std::vector<Band> bands;  ///< Highest price first.
  std::size_t priced_channels = 0;
  bool all_equal = false;     ///< Every price is 0 or 1, so a path's cost is the number of priced channels on it.
  double capacity_value = 0;  ///< The sum of price times capacity.
  double traffic_cost = 0;    ///< What the traffic costs at load 1, with every flow on its cheapest allowed paths.
  /// The share of the traffic between routers that has no path without a priced channel. Empty without the splits.
  std::optional<double> cut_share;
};
/// `fabric` must have an upper bound, which equals `capacity_value / traffic_cost`.
Proof proof_of(const Topology& topology, const Throughput& fabric);

struct BundleUse {
  std::string label;
  bool minimal = false;
  double share = 0;
  double hops = 0;
  double cost = 0;  ///< For one flit, at the prices of `Proof`.
};
/// The bundles of one flow: minimal ones first, and then the most used.
std::vector<BundleUse> split_of_flow(const Topology& topology, const Throughput& fabric, std::size_t flow);

}  // namespace loadline::analysis
