#pragma once

#include <string>
#include <vector>

#include "collective/schedule/schedule.hpp"
#include "core/settings.hpp"
#include "loadline/topology.hpp"

namespace loadline::collective {

std::string operation_name(Operation operation);
std::string algorithm_name(Algorithm algorithm);
/// Such as "tree, degree 8".
std::string algorithm_label(const Call& call);

/// op, algorithm, bytes, degree, segment-bytes, ranks, group-size, group-stride. An empty default makes the option a
/// required one.
std::vector<Parameter> call_parameters(const std::string& operation, const std::string& algorithm,
                                       const std::string& bytes);

/// Every combination that the settings name, by size, then algorithm, then degree. `algorithm` may be "all" or a list;
/// `bytes` and `degree` may be lists of values and of ranges A..B, which double. Throws InputError.
std::vector<Call> calls_from(const Settings& settings, const Topology& topology);
/// As above, for where only one will do.
Call call_from(const Settings& settings, const Topology& topology);

/// The node and position of each of these hosts. Empty if the network has no nodes.
std::vector<Location> locations_of(const Topology& topology, std::span<const TerminalId> hosts);

}  // namespace loadline::collective
