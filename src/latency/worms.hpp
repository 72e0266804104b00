#pragma once

#include "core/deadline.hpp"
#include "latency/allocation.hpp"
#include "latency/latency.hpp"

namespace loadline::latency {

/// Iterates from an empty network to the fixed point of VC occupancy, holding times and link sharing.
LatencyPoint solve_point(const Plan& plan, double load, const Deadline& deadline, int most_rounds);

}  // namespace loadline::latency
