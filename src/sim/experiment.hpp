#pragma once

#include <memory>

#include "core/deadline.hpp"
#include "sim/fabric.hpp"
#include "sim/loaded_network.hpp"
#include "sim/statistics.hpp"

namespace loadline::sim {

/// A network and its traffic, ready to run at any load. Safe to share between threads.
struct Testbed {
  /// Throws InputError as `simulate` does, and Stopped.
  Testbed(const Topology& topology, const Demand& traffic, const SimulationOptions& options);

  Fabric fabric;
  Demand demand;      ///< Between the ports, which are the terminals of `fabric`.
  double total_rate;  ///< Of all senders, at load 1.
  Itineraries itineraries;
};

/// What a run is for, which says when it may end before its full length. Given cycle counts always run in full.
enum class Purpose {
  latency,     ///< Once the mean latency is known closely, or the load is plainly too high. A stable run then drains.
  bracketing,  ///< Once the load is plainly too high, or plainly carried.
  refuting,    ///< The same, or once it looks too high, as a lower load has already shown a full link.
  confirming,  ///< Only once the load is plainly too high.
};

/// One network under Bernoulli traffic, measured over one window after another for as long as its schedule says.
class Experiment;

struct LoadTrial {
  Simulation result;
  bool full_length = false;
  /// The load at which the fullest link would be just full, if the run can tell.
  std::optional<double> filling_load;
  /// The relative sampling error of a thin link that may be full; 0 if there is none.
  double thin_link_error = 0;
  std::shared_ptr<Experiment> experiment;  ///< It keeps the network in memory, as the run left it.
};

/// Starts from the empty network, or from a copy of the one in `start`, unless the user has fixed the warm-up.
LoadTrial run_trial(const Testbed& testbed, double load, Purpose purpose, const Deadline& deadline,
                    const Experiment* start = nullptr);
/// Takes a search's run that was cut short on to its full length.
LoadTrial finish_trial(LoadTrial trial);

}  // namespace loadline::sim
