// Lists of each router's neighbours: headed by the router ("a b c", "a: b c"), or by position under a line of counts,
// as METIS and the PolarFly and Slim Fly generators write them, or on lines of their own, as NetworkX can; and the
// square matrix of zeros and capacities.
#include <unordered_set>

#include "topology/formats/assemble.hpp"
#include "topology/formats/lists.hpp"

namespace loadline::topology {
namespace {

/// The rows below any title, which is words above numbers.
ListRows rows_below_title(ListRows rows) {
  const auto is_numbered = [](const ListRow& row) {
    return parse_number(row[0].substr(0, row[0].find(':'))).has_value();
  };
  const ListRows rest(std::ranges::find_if(rows, is_numbered), rows.end());
  return std::ranges::all_of(rest, is_numbered) && 2 * rest.size() >= rows.size() ? rest : rows;
}

/// "a: b c" or "0:1,2", but not the ports of "a:1 b:2".
bool has_colon_head(const ListRow& row) {
  if (row[0].ends_with(':') || row[1] == ":" || row[0].find(": ") != row[0].npos) return true;
  return std::ranges::count(joined(row.cells), ':') == 1 && row[0].find(':') != row[0].npos &&
         parse_integer(row[0].substr(0, row[0].find(':')));
}

void read_headed_rows(ListRows rows, Drawing& drawing) {
  for (const ListRow& row : rows) {
    drawing.line = row.line();
    std::vector<std::string> names = row.cells;
    if (has_colon_head(row)) {
      const std::string_view head = row[0].substr(0, row[0].rfind(':'));
      names[0].erase(0, head.size() + 1);
      names.emplace(names.begin(), head);
      // After a colon may come a list as Python prints it.
      for (std::string& name : names) {
        std::erase_if(name, [](char letter) { return letter == '[' || letter == ']'; });
        name = std::string(trimmed(name));
      }
    }
    std::erase_if(names, [](const std::string& name) { return name.empty() || name == ":"; });
    const NodeIndex head = listed_node(names.empty() ? std::string_view() : names[0], drawing);
    for (const std::string& name : std::span(names).subspan(1)) drawing.add_edge(head, listed_node(name, drawing));
  }
  drawing.note("Each row is a router and then its neighbours; format=edges takes a row as one link.");
}

/// Whether the rows are square, with zeros on the diagonal, and perhaps the same labels above and beside them.
bool is_link_matrix(ListRows rows) {
  const std::size_t margin = !rows.empty() && rows[0][0].empty() ? 1 : 0;
  for (std::size_t at = margin; at < rows.size(); ++at) {
    if (rows[at].size() != rows.size() || parse_number(rows[at][at]) != 0) return false;
    if (margin == 1 && rows[0][at] != rows[at][0]) return false;
  }
  return rows.size() > 2 + margin;  // Two rows of two are an edge list.
}

void read_link_matrix(ListRows rows, Drawing& drawing) {
  const std::size_t margin = rows[0][0].empty() ? 1 : 0;
  rows = rows.subspan(margin);
  drawing.arrows = Arrows::drawn;
  for (const ListRow& row : rows) {
    drawing.line = row.line();
    drawing.declare(margin == 1 ? row.cells[0] : std::to_string(&row - rows.data()));
  }
  for (NodeIndex from = 0; from < rows.size(); ++from) {
    const Row& row = *rows[from].row;
    drawing.line = row.line();
    for (NodeIndex to = 0; to < rows.size(); ++to) {
      const double capacity = row.number(to + margin, "capacity");
      if (capacity < 0) drawing.reject("the capacity {} is negative; write 0 for no link", capacity);
      if (capacity > 0) drawing.add_edge(from, to).speed = {capacity, Speed::Unit::flits};
    }
  }
  drawing.note("The rows are a square matrix of capacities, with 0 for no link.");
}

void read_counted_rows(ListRows rows, Drawing& drawing) {
  const Row& counts = *rows[0].row;
  rows = rows.subspan(1);
  const auto routers = counts.integer(0, "number of routers", 1, most_nodes_in_file);
  const auto links = counts.integer(1, "number of links", 0, std::int64_t{1} << 40);
  if (routers != std::ssize(rows)) {
    refuse("{}: the header states {} and {} follow; check that the file is whole and every router has a neighbour",
           counts.place(), counted(routers, "router"), counted(rows.size(), "row"));
  }
  // METIS's code says whether sizes and weights stand before and between the neighbours.
  const auto code = counts.size() > 2 ? counts.integer(2, "METIS format code", 0, 111) : 0;
  const auto weights = counts.size() > 3 ? counts.integer(3, "number of router weights", 0, 1000) : 1;
  const std::size_t first = code / 100 + (code / 10 % 10 != 0 ? weights : 0);
  const std::size_t step = code % 10 != 0 ? 2 : 1;
  std::int64_t base = 1;
  for (const ListRow& row : rows) {
    for (auto column = first; column < row.size(); column += step) base = row[column] == "0" ? 0 : base;
  }
  for (std::int64_t at = 0; at < routers; ++at) drawing.node(std::to_string(at + base));
  for (NodeIndex from = 0; from < rows.size(); ++from) {
    const Row& row = *rows[from].row;
    drawing.line = row.line();
    for (auto column = first; column < row.size(); column += step) {
      DrawnEdge& edge = drawing.add_edge(from, row.integer(column, "neighbour", base, routers - 1 + base) - base);
      if (step == 1) continue;
      edge.speed = {static_cast<double>(row.integer(column + 1, "link's weight", 1, 1LL << 53)), Speed::Unit::flits};
    }
  }
  const auto entries = std::ssize(drawing.edges);
  const auto loops = std::ranges::count_if(drawing.edges, [](const DrawnEdge& edge) { return edge.from == edge.to; });
  if (entries != links && (2 * links < entries - loops || 2 * links > entries + loops)) {
    refuse("{}: the header states {}, and the rows name {}; check that the file is whole", counts.place(),
           counted(links, "link"), counted(entries, "neighbour"));
  }
  drawing.note("Line {} holds the counts, and the rows below it list the neighbours of routers {} to {}.",
               counts.line(), base, routers - 1 + base);
}

/// Whether the rows read so, and every neighbour names its router back, which no edge list does by chance.
bool lists_links_twice(void (*read)(ListRows, Drawing&), ListRows rows, const Settings& keys) {
  Drawing trial(keys);
  trial.keys.set("exact-names", "true");
  try {
    read(rows, trial);
  } catch (const InputError&) {
    return false;
  }
  std::erase_if(trial.edges, [](const DrawnEdge& edge) { return edge.from == edge.to; });
  return trial.edges.size() >= rows.size() && trial.nodes.size() <= rows.size() &&
         std::ranges::count(find_twins(trial), no_twin) == 0;
}

bool is_headed_list(ListRows rows, const Settings& keys) {
  if (std::ranges::all_of(rows, has_colon_head)) return true;
  std::unordered_set<std::string> heads;
  for (const ListRow& row : rows) {
    if (!heads.insert(composed(row[0])).second || std::ranges::count(row.cells, row[0]) > 1) return false;
  }
  const auto has_row = [&](const std::string& name) { return name.empty() || heads.contains(composed(name)); };
  if (!std::ranges::all_of(rows, [&](const ListRow& row) { return std::ranges::all_of(row.cells, has_row); }))
    return false;
  const auto [narrowest, widest] = std::ranges::minmax_element(rows, {}, &ListRow::size);
  if (widest->size() < 3) return false;
  // NetworkX lists each link once, and so ends with a router alone. A name in the third column is no capacity.
  return narrowest->size() == 1 || !parse_number((*widest)[2]) ||
         (rows.size() > 3 && lists_links_twice(read_headed_rows, rows, keys));
}

}  // namespace

std::string_view kind_of_list(std::string_view text, const Drawing& drawing) {
  const TextTable table(drawing.path, text);
  const std::vector<ListRow> rows = list_rows(table);
  // No other list has a dictionary after one name.
  if (std::ranges::any_of(rows, [](const ListRow& row) { return row.size() == 2 && row[1].starts_with('{'); }))
    return "multiline";
  const ListRows body = rows_below_title(rows);
  const bool is_adjacency =
      !body.empty() && (is_link_matrix(rows) || is_link_matrix(body) ||
                        lists_links_twice(read_counted_rows, body, drawing.keys) || is_headed_list(body, drawing.keys));
  return is_adjacency ? "adjacency" : "edges";
}

void read_adjacency_list(std::string_view text, Drawing& drawing) {
  const TextTable table(drawing.path, text);
  const std::vector<ListRow> all_rows = list_rows(table);
  const ListRows rows = rows_below_title(all_rows);
  if (rows.empty()) drawing.refuse_at(0, "the file has no rows; write one router and its neighbours a line");
  drawing.arrows = Arrows::both_ends;
  for (const ListRows matrix : {ListRows(all_rows), rows}) {
    if (!drawing.keys.given("header") && is_link_matrix(matrix)) return read_link_matrix(matrix, drawing);
  }
  // With rows missing, the number of links still shows that the first row is counts: it is no router's name.
  const auto has_name = [&](const ListRow& row) { return std::ranges::count(row.cells, rows[0][1]) > 0; };
  const bool has_counts =
      lists_links_twice(read_counted_rows, rows, drawing.keys) ||
      (rows[0].size() == 2 && parse_integer(rows[0][0]) >= std::ssize(rows) - 1 &&
       parse_integer(rows[0][1]) > parse_integer(rows[0][0]) && std::ranges::none_of(rows.subspan(1), has_name));
  (drawing.flag("header").value_or(has_counts) ? read_counted_rows : read_headed_rows)(rows, drawing);
}

// "ROUTER COUNT", and then that many lines of "NEIGHBOUR [{attributes}]".
void read_multiline_list(std::string_view text, Drawing& drawing) {
  const TextTable table(drawing.path, text);
  const std::vector<ListRow> rows = list_rows(table);
  const auto count_in = [](const ListRow& row) { return row.size() == 2 ? parse_integer(row[1]).value_or(-1) : -1; };
  drawing.arrows = Arrows::both_ends;
  EdgeDescriber describer(drawing);
  for (auto row = std::ranges::find_if(rows, [&](const ListRow& one) { return count_in(one) >= 0; });
       row != rows.end();) {
    const ListRow& head = *row++;
    drawing.line = head.line();
    if (count_in(head) < 0)
      drawing.reject("a multiline adjacency list needs 'router count' here; correct it, or the count above");
    const NodeIndex router = listed_node(head[0], drawing);
    for (std::int64_t found = 0; found < count_in(head); ++found, ++row) {
      if (row == rows.end() || (row->size() > 1 && !(*row)[1].starts_with('{'))) {
        drawing.refuse_at(head.line(),
                          "the multiline adjacency list states {} here and has {}; check that the file is whole",
                          counted(count_in(head), "neighbour"), found);
      }
      drawing.line = row->line();
      describer.add_with_dictionary(router, listed_node((*row)[0], drawing), std::string((*row)[1]));
    }
  }
  describer.finish();
}

}  // namespace loadline::topology
