#pragma once

#include "topology/formats/drawing.hpp"

namespace loadline::topology {

/// Decides which of a drawing's nodes are routers and terminals and which of its edges are links, numbers them, scales
/// the speeds, and adds a note on each decision. The result is `drawing.parts`, and a sentence on its size. Throws
/// InputError if the drawing is empty, ambiguous or too large.
std::string assemble(Drawing& drawing);

std::size_t count_parallel_channels(const std::vector<Channel>& channels);

/// What an entry from a to b means.
enum class LinkListing { once, both_ways, directed };

inline constexpr std::uint32_t no_twin = ~std::uint32_t{0};

/// For each edge, the arrow that runs back between the same ports, or `no_twin`.
std::vector<std::uint32_t> find_twins(const Drawing& drawing);
/// What the drawing's arrows mean, by the user's option or else the format's habit.
LinkListing choose_listing(Drawing& drawing, const std::vector<std::uint32_t>& twins);

/// Takes out the nodes that run no job. Returns their cables, as they list them.
std::vector<DrawnEdge> leave_out_services(Drawing& drawing);
/// Marks the hosts that the user names, in place of the file's. Returns what the key `hosts` makes of a host with
/// several cables: "ports", "forward", or "" for one terminal with several ports.
std::string choose_hosts(Drawing& drawing);
/// Makes each host a router with terminals.
void let_hosts_forward(Drawing& drawing);

/// For a drawing of the cables as a dump by `tool` lists them: checks that it is whole, settles the speeds, and puts
/// the nodes in the natural order of their names, then by GUID, and their cables by port. A cable of unknown rate has
/// its number of lanes as its speed, or 0 if that is unknown too.
void settle_fabric(Drawing& drawing, std::string_view tool);

/// Turns every edge's speed into flits per cycle, and gives the drawing its unit if the speeds are physical.
void scale_speeds(Drawing& drawing);

}  // namespace loadline::topology
