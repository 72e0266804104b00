#pragma once

#include "traffic/patterns/pattern.hpp"

namespace loadline::traffic {

/// The job with rank r on terminal `seats[r]`, of so many terminals.
Job seated(Job job, std::span<const TerminalId> seats, std::uint32_t terminals);

/// One of several jobs, before it is placed.
struct OwnTraffic {
  Job job;
  bool is_placed = false;  ///< It is from a file that names its hosts, so its ranks are the network's terminals.
  bool drops_cut_off = false;
};
/// Throws InputError for a pattern that needs the network's shape.
OwnTraffic own_traffic(const Topology& topology, std::string_view spec, std::uint64_t seed);

/// The key `fraction`: that much of the job, and the rest uniform over its ranks.
Job diluted(Job job, const Settings& settings);

}  // namespace loadline::traffic
