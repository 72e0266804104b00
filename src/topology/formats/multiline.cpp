// NetworkX's multiline adjacency list: "ROUTER COUNT", and then that many lines of "NEIGHBOUR [{attributes}]".
#include <algorithm>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/attributes.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

bool starts_router(const ListRow& row) { return row.size() == 2 && parse_integer(row[1]) >= 0; }
bool is_neighbour(const ListRow& row) { return row.size() == 1 || row[1].starts_with('{'); }

}  // namespace

bool is_multiline_list(ListRows rows) {
  // No other list has a dictionary after one name.
  return std::ranges::any_of(rows, [](const ListRow& row) { return row.size() == 2 && row[1].starts_with('{'); });
}

void read_multiline_list(std::string_view text, Drawing& drawing) {
  const TextTable table(drawing.options.path, text);
  const std::vector<ListRow> rows = list_rows(table);
  drawing.arrows = Arrows::both_ends;
  EdgeDescriber describer(drawing);
  for (auto row = std::ranges::find_if(rows, starts_router); row != rows.end();) {
    const ListRow& head = *row++;
    if (!starts_router(head)) {
      drawing.refuse_at(head.line(),
                        "a multiline adjacency list needs 'router count' here; correct it, or the count above");
    }
    const NodeIndex router = listed_node(head[0], head.line(), drawing);
    const std::int64_t count = parse_integer(head[1]).value_or(0);
    for (std::int64_t found = 0; found < count; ++found, ++row) {
      if (row == rows.end() || !is_neighbour(*row)) {
        drawing.refuse_at(head.line(),
                          "the multiline adjacency list states {} here and has {}; check that the file is whole",
                          counted(count, "neighbour"), found);
      }
      DrawnEdge& edge = drawing.add_edge(router, listed_node((*row)[0], row->line(), drawing), row->line());
      describer.describe_from_dictionary(edge, std::string((*row)[1]));
    }
  }
  describer.finish();
}

}  // namespace loadline::topology
