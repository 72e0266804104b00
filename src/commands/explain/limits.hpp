#pragma once

#include "analysis/scenario.hpp"
#include "loadline/report.hpp"

namespace loadline::commands {

/// Adds the loads at which the network, the NICs and the scale-up ports are full, and says which comes first.
/// It adds nothing where the hosts have one port each and the network has no unit.
void tell_limits(const analysis::Workload& workload, const Throughput& fabric, Report& report);

}  // namespace loadline::commands
