#include <cmath>

#include "core/spec.hpp"
#include "topology/formats/lists.hpp"

namespace loadline::topology {
namespace {

using Cells = std::vector<std::string>;

bool is_tuple(std::string_view cell) { return cell.starts_with('(') && cell.ends_with(')'); }

/// The two names of "(a, b, ...)", and the rest as one cell.
Cells tuple_items(std::string_view tuple) {
  Cells items;
  for (const std::string_view item : split_spec(tuple.substr(1, tuple.size() - 2), ',')) {
    const bool is_in_dictionary = !items.empty() && items.back().starts_with('{') && !items.back().ends_with('}');
    (is_in_dictionary ? items.back().append(",") : items.emplace_back()) += trimmed(item);
  }
  return items;
}

void remove_arrow(Cells& cells) {
  for (const std::string_view arrow : {"<-->", "<->", "-->", "->", "=>", "→", " -- ", "--", "-"}) {
    const auto at = cells[0].find(arrow);
    // Hyphens may be part of a name, unless the row has no other name.
    const bool may_be_inside =
        !arrow.ends_with('-') || (cells.size() == 1 && (arrow == "--" || parse_number(cells[0].substr(0, at))));
    if (at != std::string::npos && may_be_inside) {
      const std::string both = cells[0];
      cells[0] = trimmed(both.substr(0, at));
      cells.emplace(cells.begin() + 1, trimmed(both.substr(at + arrow.size())));
    } else if (cells.size() > 1 &&
               (arrow.ends_with('-') ? cells.size() > 2 && cells[1] == arrow : cells[1].starts_with(arrow))) {
      cells[1].erase(0, arrow.size());
    } else {
      continue;
    }
    if (cells[1].empty()) cells.erase(cells.begin() + 1);
    return;
  }
}

}  // namespace

std::vector<ListRow> list_rows(const TextTable& table, bool as_written) {
  const std::span<const Row> rows = table.rows();
  const bool has_tuple_names =
      std::ranges::any_of(rows, [](const Row& row) { return row.size() > 1 && is_tuple(row[0]); });
  std::vector<ListRow> listed(rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    auto& [row, cells] = listed[at];
    row = &rows[at];
    for (std::size_t column = 0; column < row->size(); ++column) cells.push_back(without_numpy_types((*row)[column]));
    if (as_written) continue;
    if (table.separator() == ' ' && cells.back().ends_with(';')) cells.back().pop_back();
    if (!has_tuple_names && is_tuple(cells[0])) cells = tuple_items(cells[0]);
    // In a table with separators, an arrow may be part of a cable's name.
    if (table.separator() != ' ' && cells.size() > 2) continue;
    remove_arrow(cells);
    if (cells.size() == 4 && parse_number(cells[2]) && !parse_physical_speed(cells[3]) &&
        parse_physical_speed(cells[2] + cells[3])) {
      cells = {cells[0], cells[1], cells[2] + cells[3]};
    }
  }
  return listed;
}

NodeIndex listed_node(std::string_view name, Drawing& drawing) {
  constexpr double largest_exact = 0x1p53;
  std::string id(name);
  if (is_tuple(name)) std::erase(id, ' ');
  const bool is_spelled_out = name.starts_with('0') || name.find(".0") != name.npos || name.find('+') != name.npos;
  const auto number = is_spelled_out ? parse_number(name) : std::nullopt;
  if (number && *number == std::floor(*number) && std::abs(*number) <= largest_exact) {
    id = std::to_string(static_cast<std::int64_t>(*number));
  }
  // "Leaf1" or "leaf1." beside "leaf1" is more often a slip than another router.
  const std::string loose = lower_case(id.ends_with('.') ? id.substr(0, id.size() - 1) : id);
  if (const std::string& first = drawing.first_spellings.try_emplace(loose, id).first->second; first != id) {
    if (!drawing.keys.given("exact-names")) {
      drawing.reject(
          "{} and {} differ only in letter case or a final period; give exact-names=true if they are two "
          "routers, or exact-names=false if they are one",
          excerpt(id), excerpt(first));
    }
    if (!drawing.keys.flag("exact-names")) return drawing.node(first);
  }
  const NodeIndex index = drawing.node(id);
  if (id != name && (is_tuple(name) || parse_integer(name))) drawing.nodes[index].label = name;
  return index;
}

}  // namespace loadline::topology
