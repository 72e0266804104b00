#pragma once

#include "loadline/placement.hpp"

namespace loadline::traffic {

/// What a job's ranks are: terminals, or whole routers that have terminals.
enum class Seat { terminal, router };

inline std::string_view seat_word(Seat seat) { return seat == Seat::terminal ? "terminal" : "router"; }

/// By ascending id.
std::vector<std::uint32_t> all_seats(const Topology& topology, Seat seat);

/// Every seat that the placement lists, in its order. For one that lists none, every seat of the network.
std::vector<std::uint32_t> placement_order(const Topology& topology, const Placement& placement, std::uint64_t seed,
                                           Seat seat = Seat::terminal);

/// The id of each rank's seat, all different. Linear and random placements take failed routers last, and an empty one
/// is linear. Throws InputError if the job is larger than the network or the placement's list is wrong.
std::vector<std::uint32_t> place(const Topology& topology, std::uint32_t ranks, const Placement& placement,
                                 std::uint64_t seed, Seat seat = Seat::terminal);

}  // namespace loadline::traffic
