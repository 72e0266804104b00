#pragma once

#include <iosfwd>

#include "topology/formats/drawing.hpp"

namespace loadline::topology {

/// For a drawing of the cables as a dump by `tool` lists them: checks that it is whole, settles the speeds, and puts
/// the nodes in the natural order of their names, then by GUID, and their cables by port. A cable of unknown rate has
/// its number of lanes as its speed, or 0 if that is unknown too.
void settle_fabric(Drawing& drawing, std::string_view tool);

/// Returns what the format loses. Throws InputError if the network cannot be an InfiniBand fabric.
std::vector<std::string> write_ibnetdiscover(const Topology& network, std::ostream& out);

}  // namespace loadline::topology
