#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/settings.hpp"
#include "loadline/simulate.hpp"

namespace loadline::latency {

/// The mean cycles from a packet's creation to its tail's arrival, by cause. docs/latency.md derives each part.
struct LatencyParts {
  double source_wait = 0;   ///< Behind earlier packets of its own terminal.
  double hops = 0;          ///< The head's way through an empty network.
  double transmission = 0;  ///< The rest of the packet behind its head, in an empty network.
  double blocking = 0;      ///< The head's waits for a virtual channel.
  double multiplexing = 0;  ///< Lost to other packets' flits on the same links.

  double total() const { return source_wait + hops + transmission + blocking + multiplexing; }
};

enum class LatencyStatus { stable, saturated, unconverged, stopped };

inline constexpr Choice<LatencyStatus> latency_status_choices[] = {
    {"stable", LatencyStatus::stable, "the model reached its fixed point"},
    {"saturated", LatencyStatus::saturated, "some queue of the model grows without end"},
    {"unconverged", LatencyStatus::unconverged, "the iteration neither settled nor overflowed"},
    {"stopped", LatencyStatus::stopped, "a time limit or an interrupt came first"},
};

struct LatencyPoint {
  double load = 0;  ///< Flits per cycle of the busiest sender.
  LatencyStatus status = LatencyStatus::stable;
  std::optional<LatencyParts> parts;  ///< Only when stable.
  std::optional<double> mean_hops;    ///< Channels crossed; only when stable.
};

struct LatencyCurve {
  std::vector<LatencyPoint> points;
  std::optional<double> saturation;  ///< The highest load with a fixed point, if it was searched for.
  double mean_hops = 0;              ///< At the highest stable load, or in an empty network if there is none.
  RouterConfig router;
  std::vector<std::string> notes;

  bool stopped() const;
};

struct LatencyParameters {
  int most_rounds = 250;             ///< Of each fixed point, after which a load is `unconverged`.
  double accurate_up_to = 0.7;       ///< The share of saturation past which the result gets a note; 1 for never.
  int most_probing_rounds = 40;      ///< For finding whether a load is past that, and an adaptive routing's saturation.
  double resolution = 0.01;          ///< Of the search for saturation.
  double steered_resolution = 0.04;  ///< Sampled choices blur the edge, and the probes nearest to it cost the most.
};

/// What `simulate_loads` would measure, from a queueing model. With no `loads`, it finds the model's saturation and
/// gives a curve up to it. A point does not depend on which other loads are asked for.
/// Throws InputError as `simulate` does, and for a routing that the model does not cover.
LatencyCurve model_latency(const Topology& topology, const Demand& demand, std::span<const double> loads,
                           const SimulationOptions& options, const RunControl& control = {},
                           const LatencyParameters& parameters = {});

}  // namespace loadline::latency
