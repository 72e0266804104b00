// NetworkX's multiline adjacency list: "ROUTER COUNT", and then that many lines of "NEIGHBOUR [{attributes}]".
#include <algorithm>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/attributes.hpp"
#include "topology/formats/list_rows.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

struct NamedRow {
  explicit NamedRow(const Row& row) : name(take_name(row, column)), rest(cells_from(row, column)) {}

  bool is_neighbour() const { return rest.empty() || rest.starts_with('{'); }
  /// Negative unless the row starts a router's list.
  std::int64_t count() const { return parse_integer(rest).value_or(-1); }

  std::size_t column = 0;
  std::string name;
  std::string rest;
};

std::span<const Row> rows_from_first_router(const TextTable& table) {
  const auto is_head = [](const Row& row) { return NamedRow(row).count() >= 0; };
  return {std::ranges::find_if(table.rows(), is_head), table.rows().end()};
}

}  // namespace

bool is_multiline_list(const TextTable& table) {
  const auto rows = rows_from_first_router(table);
  if (table.rows().size() - rows.size() > most_titles) return false;
  std::int64_t owed = 0;
  bool has_link = false;
  for (const Row& row : rows) {
    const NamedRow named(row);
    if (owed > 0 ? !named.is_neighbour() : named.count() < 0) return false;
    // No other list has a dictionary after one name; without any, every count must be right.
    if (named.rest.starts_with('{')) return true;
    has_link = has_link || owed > 0;
    owed = owed > 0 ? owed - 1 : named.count();
  }
  // "0 1" above "1" is also a short adjacency list, or an edge list that was cut.
  return has_link && owed == 0 && rows.size() > 2;
}

void read_multiline_list(std::string_view text, Drawing& drawing) {
  const TextTable table(drawing.options.path, text);
  drawing.arrows = Arrows::both_ends;
  EdgeDescriber describer(drawing);
  for (auto rows = rows_from_first_router(table); !rows.empty();) {
    const NamedRow head(rows[0]);
    if (head.count() < 0) {
      refuse("{}: a multiline adjacency list needs 'router count' here; correct it, or the count above",
             rows[0].place());
    }
    const NodeIndex router = drawing.declare(head.name, rows[0].line());
    const auto count = static_cast<std::size_t>(head.count());
    for (std::size_t at = 1; at <= count; ++at) {
      if (at == rows.size() || !NamedRow(rows[at]).is_neighbour()) {
        refuse("{}: the multiline adjacency list states {} here and has {}; check that the file is whole",
               rows[0].place(), counted(count, "neighbour"), at - 1);
      }
      const NamedRow neighbour(rows[at]);
      DrawnEdge& edge = drawing.add_edge(router, drawing.node(neighbour.name, rows[at].line()), rows[at].line());
      describer.describe_from_dictionary(edge, cells_from(rows[at], neighbour.column, table.separator()));
    }
    rows = rows.subspan(count + 1);
  }
  describer.finish();
}

}  // namespace loadline::topology
