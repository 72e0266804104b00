#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "loadline/routing.hpp"
#include "loadline/run.hpp"
#include "loadline/splits.hpp"
#include "loadline/topology.hpp"
#include "loadline/traffic.hpp"

namespace loadline {

/// How finely UGAL may divide a flow among its paths. docs/mathematics.md defines each model.
enum class Model { m0, m1, m2, m3, m4, m5, draw };

enum class Solver { automatic, clp, first_order };

struct ThroughputOptions {
  Routing routing = Routing::ugal;  ///< A constant, or a spec such as "ugal:via=groups".
  MinimalSet minimal = MinimalSet::automatic;
  Model model = Model::draw;
  Solver solver = Solver::automatic;
  double gap = 0.001;        ///< The largest upper_bound / lower_bound - 1 at which to stop; 0 asks for CLP's optimum.
  bool fewest_hops = false;  ///< Of the routings that reach the throughput, describe one with the least mean hops.
  bool keep_splits = false;  ///< Fill `Throughput::splits`.
  bool fabric_only = false;  ///< Ignore the terminals' limit, so that `throughput` is the fabric's alone.
  std::uint64_t seed = 1;    ///< Seeds the sample of `Model::draw`.
};

enum class Limit { fabric, ejection, injection };

/// Why a solve ended. The last three set `Throughput::stopped`; `stalled` means that CLP failed numerically.
enum class Termination { gap_closed, terminals_limit, threshold, time_limit, interrupt, stalled };

/// A proved answer. Throughputs are flits per cycle for the busiest sender.
struct Throughput {
  bool stopped = false;   ///< A time limit or an interrupt came before the gap closed. The bounds still hold.
  double throughput = 0;  ///< The smaller of the fabric's and the terminals' limit.
  /// The channels' limit, reached by a routing that was found: the lower bound. Empty if no traffic crosses a channel.
  std::optional<double> fabric_throughput;
  std::optional<double> upper_bound;  ///< Proved by `prices`: no allowed routing does better.
  Limit limited_by = Limit::fabric;
  std::string solver;
  bool sampled = false;  ///< `Model::draw` used a sample of the candidate pairs; the bounds hold for that sample.
  std::optional<double> sampling_error;  ///< If sampled: the relative change in the upper bound on a fresh sample.

  // What follows describes the routing that was found, which may be one of many that reach the throughput.
  double mean_hops = 0;                  ///< Channels crossed, averaged over all traffic, including what crosses none.
  double minimal_fraction = 1;           ///< The share of the traffic between routers that goes minimally.
  std::vector<double> loads;             ///< Each channel's flits per cycle when the busiest sender offers 1.
  std::vector<double> prices;            ///< For each channel, per unit of load; the sum of price times capacity is 1.
  std::vector<ChannelId> bottlenecks;    ///< The full channels that have a price, highest price first.
  std::shared_ptr<const Splits> splits;  ///< How it divides each flow, if `keep_splits` asked for that.
  std::vector<std::string> notes;
  Termination termination = Termination::gap_closed;
  std::uint64_t iterations = 0;  ///< Of the first-order method.
};

/// The factor by which `demand` can be multiplied before a channel or a terminal saturates.
/// Throws InputError if a pair with traffic is not connected, the routing does not apply to the network, or the solve
/// cannot fit in memory. A limit in `control` is no error: see `Throughput::stopped`.
Throughput solve_throughput(const Topology& topology, const Demand& demand, const ThroughputOptions& options = {},
                            const RunControl& control = {});

/// Writes the whole, unreduced LP as MPS. Its optimum is minus the fabric's throughput. Returns false if `control`
/// stopped it before the end.
/// Throws InputError as `solve_throughput` does, and if the LP has too many entries to list.
bool write_lp(std::ostream& out, const Topology& topology, const Demand& demand, const ThroughputOptions& options = {},
              const RunControl& control = {});

}  // namespace loadline
