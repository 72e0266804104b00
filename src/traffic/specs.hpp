#pragma once

#include "topology/specs.hpp"

namespace loadline::traffic {

std::vector<topology::Preset> traffic_presets();

/// The keys that every pattern takes: fraction, weight and cut-off.
std::vector<Parameter> common_traffic_parameters();
bool drops_cut_off(const Settings& settings);
/// Whether any part of a pattern, a mix or a file says cut-off=drop.
bool mix_drops_cut_off(std::string_view spec);

/// What can be known of a traffic argument without a network. Throws InputError for an unknown name or key.
topology::SpecFacts inspect_traffic(std::string_view spec);

}  // namespace loadline::traffic
