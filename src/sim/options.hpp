#pragma once

#include <string_view>
#include <vector>

#include "core/settings.hpp"
#include "loadline/simulate.hpp"

namespace loadline::sim {

inline constexpr Choice<RouterPreset> router_choices[] = {
    {"ideal", RouterPreset::ideal, "1-flit packets, 8 VCs of 64 flits, speed-up 4"},
    {"wormhole", RouterPreset::wormhole, "16-flit packets, 4 VCs of 4 flits, no speed-up"},
    {"sst", RouterPreset::sst,
     "SST's merlin: 8-flit packets, input and output buffers of 128 flits, speed-up 2, 10-cycle links"},
};

inline constexpr Choice<SimulationStatus> simulation_status_choices[] = {
    {"stable", SimulationStatus::stable, "every sender delivers at least 98% of its flits"},
    {"saturated", SimulationStatus::saturated, "some sender's backlog keeps growing"},
    {"deadlock", SimulationStatus::deadlock, "a cycle of channels can never move again"},
    {"stopped", SimulationStatus::stopped, "a time limit or an interrupt came first"},
    {"undecided", SimulationStatus::undecided, "the measured window was too short to tell"},
};

/// router, packet-flits, vcs, buffer-flits, speedup, link-latency.
std::vector<Parameter> router_parameters(const std::string& default_router = "ideal");
/// The router's parameters, and output-buffer-flits, bias, no-vc-classes, warmup-cycles, cycles.
std::vector<Parameter> simulation_parameters();

/// Reads whichever of routing, minimal, seed and the parameters above `settings` declares.
SimulationOptions simulation_options_from(const Settings& settings);

/// The loads of "0.3", "0.1,0.2,0.5" or "first:last:step". `place` names the text in messages.
std::vector<double> parse_loads(std::string_view text, std::string_view place);

/// Each channel's latency in cycles. Throws InputError if a link class is not one of the network's.
std::vector<std::uint32_t> channel_latencies(const Topology& topology, const SimulationOptions& options);

}  // namespace loadline::sim
