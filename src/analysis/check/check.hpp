#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loadline/simulate.hpp"
#include "loadline/throughput.hpp"

namespace loadline::analysis {

struct CheckOptions {
  SimulationOptions simulation;  ///< Its routing and minimal set hold for the LP too.
  ThroughputOptions solve;
  std::optional<double> tolerance;  ///< By default 0.05 under `Model::draw`, and otherwise 0.1.
};

/// Something that a real router has and the LP has not, or the other way round.
enum class Suspect { buffers, head_of_line_blocking, local_information, bundles, unexplained };

/// One suspect taken away, on top of those before it.
struct Evidence {
  Suspect suspect = Suspect::unexplained;
  std::string change;
  double throughput = 0;
  double saturation = 0;
  double explains = 0;  ///< The share of the disagreement that this change removed; negative if it added to it.
};

/// Whether the channels that the LP prices are those that fill in the simulation.
struct ChannelAgreement {
  std::size_t priced = 0;
  std::size_t priced_and_full = 0;
  std::size_t full = 0;  ///< Channels within 10% of the highest simulated utilisation.
  double peak_utilisation = 0;
  double priced_utilisation = 0;  ///< The simulated utilisation, averaged with the prices as weights.
  std::optional<bool> agree;      ///< Empty if no channel limits the LP, or the simulation found no stable load.
};

struct Check {
  Throughput lp;
  Saturation simulated;
  std::string lp_routing;       ///< The spec that was solved.
  bool stopped = false;         ///< A limit or an interrupt came before both numbers were known.
  std::optional<double> error;  ///< throughput / saturation - 1; empty if no load was carried.
  double tolerance = 0;
  bool agrees = false;
  ChannelAgreement channels;
  std::vector<Evidence> evidence;  ///< Only after a disagreement.
  std::optional<Suspect> cause;    ///< The suspect that explains most of it.
};

/// Solves the LP, finds the simulated saturation without looking at the answer, and compares the two. If they disagree,
/// it repeats the comparison with one suspect after another taken away.
/// Throws InputError as `solve_throughput` and `find_saturation` do.
Check check_throughput(const Topology& topology, const Demand& demand, const CheckOptions& options,
                       const RunControl& control = {});

}  // namespace loadline::analysis
