#pragma once

#include <string>
#include <vector>

#include "loadline/topology.hpp"

namespace loadline::traffic {

/// What a job's ranks are: terminals, or whole routers that have terminals.
enum class Seat { terminal, router };

/// By ascending id.
std::vector<std::uint32_t> all_seats(const Topology& topology, Seat seat);

bool is_placement_file(const std::string& how);

/// The id of each rank's seat, all different. `how` is "linear" (as is ""), "random", or the path of a file that lists
/// one number or name for each rank. Linear and random take failed routers last.
/// Throws InputError if the job is larger than the network or the file is wrong.
std::vector<std::uint32_t> place(const Topology& topology, std::uint32_t ranks, const std::string& how,
                                 std::uint64_t seed, Seat seat = Seat::terminal);

}  // namespace loadline::traffic
