#pragma once

#include <optional>
#include <string>

#include "loadline/throughput.hpp"

// Choosing one flow to look at.
namespace loadline::analysis {

/// Reads the value of ‹flow›, "A,B". Throws InputError unless it names two routers.
Flow named_flow(const Topology& topology, const std::string& text);

/// A position in `result.splits->flows()`: the named flow's, or else that of one of those that put the most on the
/// bottlenecks, if possible one that splits. Throws InputError if the named pair has no traffic.
std::size_t chosen_flow(const Topology& topology, const Throughput& result, const std::optional<Flow>& named);

}  // namespace loadline::analysis
