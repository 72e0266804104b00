#pragma once

#include "loadline/report.hpp"
#include "loadline/throughput.hpp"
#include "topology/cables.hpp"

// A network in an operator's words.
namespace loadline::commands {

using topology::cable_name;

/// The first columns of a table of cables.
inline std::vector<Field> cable_fields(const Topology& topology, ChannelId id) {
  return {{"cable", "cable", cable_name(topology, id)},
          {"channel", "", topology.channel_name(id)},
          {"capacity", "capacity", topology.channels()[id].capacity}};
}

/// The cable, or the link of a terminal, which `limit` says that `link` is.
std::string limit_name(const Topology& topology, Limit limit, std::uint32_t link);

/// `table`, of which people see the first `shown` rows and JSON the first thousand.
Table head_of(Table table, std::size_t shown);

}  // namespace loadline::commands
