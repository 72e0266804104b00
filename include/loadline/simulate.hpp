#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "loadline/cost.hpp"
#include "loadline/routing.hpp"
#include "loadline/run.hpp"
#include "loadline/topology.hpp"
#include "loadline/traffic.hpp"

namespace loadline {

/// `ideal`: 1-flit packets, 8 VCs of 64 flits, speed-up 4. `wormhole`: 16-flit packets, 4 VCs of 4 flits, speed-up 1.
/// `sst`: 8-flit packets, one VC for each class with 128-flit input and output buffers, speed-up 2, 10-cycle links.
enum class RouterPreset { ideal, wormhole, sst };

/// The latency of one of `TopologyParts::link_classes`, or with an empty name, of every class not named.
struct LinkLatency {
  std::string link_class;
  std::uint32_t cycles = 1;
  double cycles_per_metre = 0;  ///< Of the cable's length, on top of `cycles`. The sum is rounded up.
};

struct SimulationOptions {
  Routing routing = Routing::ugal;  ///< A constant, or a spec such as "ugal:via=groups".
  MinimalSet minimal = MinimalSet::automatic;
  RouterPreset router = RouterPreset::ideal;
  // Each of these four replaces the preset's value.
  std::optional<std::uint32_t> packet_flits;
  std::optional<std::uint32_t> vcs;           ///< For each channel. Only the preset's count rises to fit the routing.
  std::optional<std::uint32_t> buffer_flits;  ///< For each VC.
  std::optional<double> speedup;              ///< Router steps in one cycle of a link.
  std::vector<LinkLatency> link_latencies;  ///< These come before a file's own latencies; the default is the preset's.
  double bias = 0;                          ///< Flits added to the Valiant side of UGAL's and PAR's comparison.
  bool vc_classes = true;                   ///< Without them any packet may take any VC, and can deadlock.
  std::optional<std::uint64_t> warmup_cycles;
  std::optional<std::uint64_t> cycles;  ///< Measured cycles. With neither count, a run lasts until it has settled.
  std::uint64_t seed = 1;
  /// If not empty, each terminal's job, numbered from 0. `Simulation::jobs` then describes the packets of each.
  std::vector<std::uint32_t> job_of_sender;
  std::optional<std::uint32_t> output_buffer_flits;  ///< For each VC, in place of the preset's. 0 means none.
  CostFunction cost;                                 ///< If set, it replaces the cost of `ugal-l` or `par`.
  bool finds_mean_saturation = false;                ///< Whether a search goes on to `Saturation::mean_saturation`.
};

/// The router that a set of options comes to on one network.
struct RouterConfig {
  std::uint32_t packet_flits = 1;
  std::uint32_t vcs = 1;
  std::uint32_t buffer_flits = 1;
  double speedup = 1;
  std::uint32_t vcs_needed = 1;  ///< The fewest VCs with which the routing cannot deadlock.
  std::uint32_t output_buffer_flits = 0;
};

/// `undecided` means that the measured window was too short to tell a stable load from a saturated one.
enum class SimulationStatus { stable, saturated, deadlock, stopped, undecided };

/// Cycles from a packet's creation to its tail's arrival.
struct LatencyStatistics {
  double mean = 0;
  double error = 0;  ///< Half the width of the mean's 95% confidence interval, by batch means.
  double p50 = 0;
  double p95 = 0;
  double p99 = 0;
  double max = 0;
};

/// What the packets of one job went through.
struct JobPackets {
  std::optional<LatencyStatistics> latency;  ///< Empty only if none arrived.
  double mean_hops = 0;
  double minimal_fraction = 1;
  std::uint64_t packets = 0;
};

/// One run at one load. Loads are flits per cycle on the busiest sender's scale.
struct Simulation {
  SimulationStatus status = SimulationStatus::stable;
  double offered = 0;
  double accepted = 0;
  double accepted_error = 0;  ///< Half the width of the 95% confidence interval.
  /// The least share of its own flits that any sender delivered, after allowing for sampling error.
  double worst_share = 1;
  TerminalId worst_sender = 0;
  /// Empty only if no packet arrived. When saturated, it describes what arrived, and grows with the run's length.
  std::optional<LatencyStatistics> latency;
  double mean_hops = 0;         ///< Channels crossed.
  double minimal_fraction = 1;  ///< Of the packets that cross a channel.
  std::uint64_t packets = 0;    ///< How many the latency was measured on.
  std::uint64_t measured_cycles = 0;
  std::uint64_t cycles = 0;             ///< With warm-up and drain.
  std::uint64_t flit_hops = 0;          ///< With warm-up and drain.
  std::vector<double> sender_accepted;  ///< Flits per cycle delivered from each terminal.
  std::vector<double> utilisation;      ///< Each channel's flits per cycle, divided by its capacity.
  std::vector<ChannelId> deadlock;      ///< If deadlocked, a cycle of channels that each wait for the next.
  RouterConfig router;
  std::vector<std::string> notes;
  std::vector<JobPackets> jobs;  ///< By `SimulationOptions::job_of_sender`.
};

/// One load that a search tried.
struct Probe {
  double load = 0;
  SimulationStatus status = SimulationStatus::stable;
  double accepted = 0;
  double worst_share = 1;
  std::uint64_t cycles = 0;
};

struct Saturation {
  bool stopped = false;  ///< A time limit or an interrupt ended the search; `low` and `high` are then far apart.
  /// The highest load at which every sender delivers 98% of its flits, times the worst sender's share.
  double saturation = 0;
  double low = 0;
  double high = 0;
  Simulation at_saturation;         ///< The run at that load.
  std::vector<Probe> probes;        ///< In the order in which they ran.
  std::vector<ChannelId> deadlock;  ///< The cycle of channels, if any probe deadlocked.
  std::uint64_t cycles = 0;         ///< Over all probes.
  std::uint64_t flit_hops = 0;
  RouterConfig router;
  std::vector<std::string> notes;
  /// The highest load at which all senders together deliver 98% of their flits, times that share. Empty unless the
  /// options ask for it and the search finishes.
  std::optional<double> mean_saturation;
};

/// Throws InputError if an option is out of range, the routing does not apply, or `vcs` is too few for it.
RouterConfig router_config(const Topology& topology, const SimulationOptions& options);

/// Simulates `demand` times `load`, flit by flit. Throws InputError as `router_config` does, if the load is not
/// positive, if a pair with traffic is not connected, or if the network does not fit in memory.
Simulation simulate(const Topology& topology, const Demand& demand, double load, const SimulationOptions& options = {},
                    const RunControl& control = {});

/// The same for each of `loads`, in parallel. Each result equals that of a single call.
std::vector<Simulation> simulate_loads(const Topology& topology, const Demand& demand, std::span<const double> loads,
                                       const SimulationOptions& options = {}, const RunControl& control = {});

/// Searches for the saturation load by simulation alone. Throws InputError as `simulate` does.
Saturation find_saturation(const Topology& topology, const Demand& demand, const SimulationOptions& options = {},
                           const RunControl& control = {});

}  // namespace loadline
