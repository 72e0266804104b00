#pragma once

#include "analysis/scenario.hpp"
#include "core/deadline.hpp"
#include "loadline/report.hpp"

namespace loadline::commands {

/// Sets the throughput now beside that of adaptive minimal routing and the optimum, and names the cables that make the
/// difference. `fabric` is a result of `solve_fabric` under `options`. Returns false if a stop came first.
bool tell_gain(const analysis::Workload& workload, const ThroughputOptions& options, const Throughput& fabric,
               const Deadline& deadline, Report& report);

}  // namespace loadline::commands
