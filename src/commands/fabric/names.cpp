#include "commands/fabric/names.hpp"

namespace loadline::commands {

std::string limit_name(const Topology& topology, Limit limit, std::uint32_t link) {
  if (limit == Limit::fabric) return cable_name(topology, link);
  return (limit == Limit::ejection ? "the link into " : "the link out of ") + topology.by_port().terminal_name(link);
}

Table head_of(Table table, std::size_t shown) {
  constexpr std::size_t most_rows = 1000;
  if (table.rows.empty()) table.title.clear();
  table.rows_shown = shown;
  table.rows_dropped = table.rows.size() - std::min(table.rows.size(), most_rows);
  table.rows.resize(table.rows.size() - table.rows_dropped);
  return table;
}

}  // namespace loadline::commands
