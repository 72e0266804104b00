#pragma once

#include <vector>

#include "core/settings.hpp"
#include "traffic/jobs.hpp"

namespace loadline::collective {

/// The call's parameters, and step.
std::vector<Parameter> step_parameters();

/// One step of a collective as a traffic pattern: each pair's rate is in proportion to its bytes, or to its messages
/// if they are all empty. Throws InputError if a setting is wrong or the schedule has no such step.
Demand step_traffic(const Topology& topology, const Settings& settings, const TrafficOptions& options);

/// The same between ranks, before they are placed. `options` says only in which nodes they will be.
traffic::Job step_job(const Topology& topology, const Settings& settings, const TrafficOptions& options = {});

}  // namespace loadline::collective
