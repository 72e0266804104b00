#pragma once

#include "core/settings.hpp"
#include "loadline/topology.hpp"

// What a network costs to buy and to run. The model is our own, and docs/design.md states it.
namespace loadline::topology {

inline constexpr std::uint32_t usual_rack_slots = 64;
Parameter rack_parameter();
/// Marks a length that a file gives and that could not be read. Only what needs lengths is refused over it.
inline constexpr double unclear_length = -1;

/// Each channel's metres of cable: its own `length`, or else what it needs when the routers stand in racks on a floor.
/// Failures move no router. Throws InputError for an unclear length.
std::vector<double> cable_lengths(const Topology& network, std::uint32_t rack_slots = usual_rack_slots);

struct Cost {
  double price = 0;
  double watts = 0;
  std::size_t optical_cables = 0;
  double metres = 0;  ///< Of all the cables between routers.
};

/// Prices are in any one unit. Those of copper and optical cables, and all watts but a router's, are for capacity 1 and
/// grow in proportion to the capacity.
struct CostModel {
  double router = 10;
  double port = 1;
  std::optional<double> cable;  ///< One price for every cable between routers, in place of the next four.
  double copper = 0.5;
  double copper_metre = 0.25;
  double optical = 4;
  double optical_metre = 0.05;
  double copper_reach = 5;  ///< Metres.
  double router_watts = 50;
  double port_watts = 5;
  double optical_watts = 10;
  std::optional<double> gbps;  ///< If set, this speed takes the place of capacity 1 on a network that knows its own.

  /// These prices, taken to be for what is capacity 1 on `network`.
  CostModel at_speed_of(const Topology& network) const;
  /// Failed parts count too.
  Cost of(const Topology& network) const;
  /// The prices, in sentences.
  std::string note() const;
};

std::vector<Parameter> cost_parameters();
CostModel cost_model_from(const Settings& settings);

}  // namespace loadline::topology
