#pragma once

#include "traffic/patterns/pattern.hpp"

namespace loadline::traffic {

/// The job on the network's terminals. Throws InputError if it is smaller than the network and no placement is given.
Job placed(Job job, const Topology& topology, const TrafficOptions& options);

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

/// The traffic of the file that `settings` names, placed.
Job job_from_file(const Settings& settings, const Topology& topology, const TrafficOptions& options);

/// Adds `weight` times the part, once that is scaled so that its busiest sender offers 1.
void add_scaled(Job& sum, Job part, double weight);

/// The key `fraction`: that much of the job, and the rest uniform over its ranks.
Job diluted(Job job, const Settings& settings);

}  // namespace loadline::traffic
