// Lists of each router's neighbours: headed by the router ("a b c", "a: b c"), or by position under a line of counts,
// as METIS and the PolarFly and Slim Fly generators write them; and the square matrix of zeros and capacities.
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/tables/lines.hpp"
#include "core/tables/table.hpp"
#include "core/text.hpp"
#include "topology/formats/assemble.hpp"
#include "topology/formats/link_columns.hpp"
#include "topology/formats/list_rows.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

using Rows = std::span<const Row>;

bool holds_only_integers(const Row& row) {
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (!parse_integer(row[column])) return false;
  }
  return true;
}

/// The rows below any title, which is words above numbers.
Rows rows_below_title(const TextTable& table) {
  const auto has_number_first = [](const Row& row) { return parse_number(row[0].substr(0, row[0].find(':'))); };
  const auto first =
      std::ranges::find_if(table.rows(), [&](const Row& row) { return has_number_first(row).has_value(); });
  const Rows rest(first, table.rows().end());
  const bool numbers = std::ranges::all_of(rest, [&](const Row& row) { return has_number_first(row).has_value(); });
  return numbers && 2 * rest.size() >= table.rows().size() ? rest : table.rows();
}

/// "a: b c" or "a:b,c", but not the ports of "a:1 b:2".
bool has_colon_head(const Row& row) {
  if (row[0].ends_with(':') || row[1] == ":" || row[0].find(": ") != row[0].npos) return true;
  return std::ranges::count(row[0], ':') == 1 && cells_from(row, 1).find(':') == std::string::npos &&
         parse_integer(row[0].substr(0, row[0].find(':')));
}

/// A row's cells, with each tuple as one.
std::vector<std::string> whole_cells(const Row& row) {
  std::vector<std::string> cells;
  for (std::size_t column = 0; column < row.size();) cells.push_back(take_name(row, column));
  return cells;
}

/// A headed row's router and then its neighbours.
std::vector<std::string> names_in(const Row& row) {
  std::vector<std::string> names;
  const bool has_colon = has_colon_head(row);
  for (std::string_view cell : whole_cells(row)) {
    if (const auto colon = cell.rfind(':'); has_colon && names.empty() && colon != cell.npos) {
      names.emplace_back(trimmed(cell.substr(0, colon)));
      cell.remove_prefix(colon + 1);
    }
    // After a colon may come a list as Python prints it. Its commas part names, unless they are coordinates' own.
    const bool is_list = has_colon && !names.empty() && names[0].find(',') == cell.npos;
    for (std::string_view name : split(cell, is_list ? ',' : '\0')) {
      name = trimmed(name);
      if (is_list && (name.starts_with('[') || name.starts_with('{'))) name.remove_prefix(1);
      if (is_list && (name.ends_with(']') || name.ends_with('}'))) name.remove_suffix(1);
      if (!name.empty() && name != "->" && name != ":") names.emplace_back(name);
    }
  }
  return names;
}

/// A square matrix with zeros on its diagonal, which may have the same labels above and beside it.
class LinkMatrix {
 public:
  explicit LinkMatrix(Rows rows) : rows_(rows) {
    if (rows.size() < 2 || !rows[0][0].empty()) return;
    labels_ = rows.data();
    rows_ = rows.subspan(1);
  }

  bool fits() const {
    constexpr std::size_t smallest = 3;  // Two rows of two are an edge list.
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      const Row& row = rows_[at];
      if (row.size() != rows_.size() + margin() || parse_number(row[at + margin()]) != 0) return false;
      if (labels_ != nullptr && (*labels_)[at + 1] != row[0]) return false;
    }
    return rows_.size() >= smallest;
  }

  void read(Drawing& drawing) const {
    drawing.arrows = Arrows::declared;
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      drawing.declare(labels_ != nullptr ? std::string(rows_[at][0]) : std::to_string(at), rows_[at].line());
    }
    for (NodeIndex from = 0; from < rows_.size(); ++from) {
      const Row& row = rows_[from];
      for (NodeIndex to = 0; to < rows_.size(); ++to) {
        const double capacity = row.number(to + margin(), "capacity");
        if (capacity < 0) refuse("{}: the capacity {} is negative; write 0 for no link", row.place(), capacity);
        if (capacity > 0) drawing.add_edge(from, to, row.line()).speed = {capacity, Speed::Unit::flits};
      }
    }
    drawing.notes.emplace_back("The rows are a square matrix of capacities, with 0 for no link.");
  }

 private:
  std::size_t margin() const { return labels_ != nullptr ? 1 : 0; }

  Rows rows_;
  const Row* labels_ = nullptr;
};

/// Whether the first row is "ROUTERS LINKS", perhaps with METIS's codes, and not a router with its neighbours.
bool has_counts_row(Rows rows) {
  constexpr double degree_tolerance = 0.25;
  if (rows.size() < 2 || rows[0].size() < 2 || rows[0].size() > 4 || !holds_only_integers(rows[0])) return false;
  const auto routers = static_cast<double>(*parse_integer(rows[0][0]));
  const auto links = static_cast<double>(*parse_integer(rows[0][1]));
  double entries = 0;
  for (const Row& row : rows.subspan(1)) entries += static_cast<double>(row.size());
  const auto listed = static_cast<double>(rows.size() - 1);
  const bool has_weights = rows[0][2].ends_with('1') && entries == 4 * links;
  if (routers == listed && (entries == 2 * links || has_weights || entries > 3 * listed)) return true;
  // With rows missing it is still this format, if they are as long as the counts promise.
  return routers > listed && entries > 2 * listed &&
         std::abs(entries / listed - 2 * links / routers) < degree_tolerance * entries / listed;
}

void read_headed_rows(Rows rows, Drawing& drawing) {
  for (const Row& row : rows) {
    const auto names = names_in(row);
    const NodeIndex head = drawing.node(names.empty() ? std::string_view() : names[0], row.line());
    for (const std::string_view name : std::span(names).subspan(1)) {
      drawing.add_edge(head, drawing.node(name, row.line()), row.line());
    }
  }
  drawing.notes.emplace_back("Each row is a router and then its neighbours; format=edges takes a row as one link.");
}

/// Where a counted row's neighbours are: METIS's code says whether sizes and weights stand before and between them.
struct NeighbourColumns {
  std::size_t first = 0;
  std::size_t step = 1;
};

NeighbourColumns neighbour_columns(const Row& counts) {
  if (counts.size() < 3) return {};
  const auto code = counts.integer(2, "METIS format code", 0, 111);
  const auto weights = counts.size() > 3 ? counts.integer(3, "number of router weights", 0, 1000) : 1;
  return {static_cast<std::size_t>(code / 100 + (code / 10 % 10 != 0 ? weights : 0)), code % 10 != 0 ? 2U : 1U};
}

void read_counted_rows(Rows all_rows, Drawing& drawing) {
  const Row& counts = all_rows[0];
  const Rows rows = all_rows.subspan(1);
  const auto routers = counts.integer(0, "number of routers", 1, most_nodes_in_file);
  const auto links = counts.integer(1, "number of links", 0, std::int64_t{1} << 40);
  if (routers != std::ssize(rows)) {
    refuse("{}: the header states {} and {} follow; check that the file is whole and every router has a neighbour",
           counts.place(), counted(routers, "router"), counted(rows.size(), "row"));
  }
  const auto [first, step] = neighbour_columns(counts);
  std::int64_t base = 1;
  for (const Row& row : rows) {
    for (auto column = first; column < row.size(); column += step) base = row[column] == "0" ? 0 : base;
  }
  for (std::int64_t at = 0; at < routers; ++at) drawing.node(std::to_string(at + base), rows[at].line());
  for (NodeIndex from = 0; from < rows.size(); ++from) {
    const Row& row = rows[from];
    for (auto column = first; column < row.size(); column += step) {
      DrawnEdge& edge =
          drawing.add_edge(from, row.integer(column, "neighbour", base, routers - 1 + base) - base, row.line());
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
  drawing.notes.push_back(
      fmt::format("Line {} holds the counts, and the rows below it list the neighbours of routers {} to {}.",
                  counts.line(), base, routers - 1 + base));
}

/// A ring's short rows look like an edge list; only in an adjacency list does each neighbour name the row's router
/// back.
bool rows_agree(void (*read)(Rows, Drawing&), Rows rows, const std::string& path) {
  Drawing trial({.path = path});
  try {
    read(rows, trial);
  } catch (const InputError&) {
    return false;
  }
  return std::ranges::count(find_twins(trial), no_twin) == 0;
}

bool is_tuple(std::string_view name) { return name.starts_with('(') && name.ends_with(')'); }

bool is_headed_list(Rows rows, const std::string& path) {
  if (rows.empty()) return false;
  if (std::ranges::all_of(rows, has_colon_head)) return true;
  using Cells = std::vector<std::string>;
  std::vector<Cells> lists;
  std::unordered_map<std::string, std::size_t> mentions;  // Of each router that has a row.
  for (const Row& row : rows) {
    if (!mentions.try_emplace(composed(lists.emplace_back(whole_cells(row))[0])).second) return false;
  }
  const std::size_t narrowest = std::ranges::min_element(lists, {}, &Cells::size)->size();
  const std::size_t widest = std::ranges::max_element(lists, {}, &Cells::size)->size();
  if (widest < 3) return false;
  if (narrowest > 1 && widest == 3) {
    if (rows_agree(read_headed_rows, rows, path)) return true;
    const auto may_have_capacity = [](const Cells& list) { return list.size() == 3 && parse_number(list[2]); };
    if (std::ranges::any_of(lists, may_have_capacity)) return false;
  }
  // Where each link is listed once, a router may have no row of its own.
  const bool is_ragged = widest > narrowest + 1 && widest > 3;
  bool has_loop = false;
  for (const Cells& list : lists) {
    for (const std::string& name : std::span(list).subspan(1)) {
      has_loop = has_loop || name == list[0];
      if (const auto head = mentions.find(composed(name)); head != mentions.end()) {
        ++head->second;
      } else if (!(is_ragged && parse_integer(name)) && !(is_tuple(name) && is_tuple(list[0]))) {
        return false;
      }
    }
  }
  // A column of indices, capacities or latencies makes some router its own neighbour, and names a few again and again.
  const bool is_regular = std::ranges::all_of(mentions, [&](const auto& head) { return head.second + 1 == widest; });
  return !has_loop || (widest > 3 && (narrowest < widest || is_regular));
}

/// A header settles that rows as wide as it are links, unless it could head neighbours too and the rows bear that out.
bool has_link_header(const TextTable& table, const ReadOptions& options) {
  const auto columns = find_link_columns(table, options);
  if (!columns || !columns->header || columns->body.empty()) return false;
  const std::size_t widest = std::ranges::max(columns->body, {}, &Row::size).size();
  if (columns->doubt) return columns->only_for_links;
  if (table.separator() == ' ' ? widest != columns->header->size() : widest > columns->header->size()) return false;
  return columns->only_for_links || !rows_agree(read_headed_rows, columns->body, options.path);
}

}  // namespace

bool is_adjacency_list(const TextTable& table, const ReadOptions& options) {
  if (LinkMatrix(table.rows()).fits()) return true;
  const Rows rows = rows_below_title(table);
  const bool is_wide = std::ranges::any_of(rows, [](const Row& row) { return row.size() > 3; });
  const bool looks_so =
      LinkMatrix(rows).fits() || (has_counts_row(rows) ? is_wide || rows_agree(read_counted_rows, rows, options.path)
                                                       : is_headed_list(rows, options.path));
  return looks_so && !has_link_header(table, options);
}

void read_adjacency_list(std::string_view text, Drawing& drawing) {
  const TextTable table(drawing.options.path, text);
  const Rows rows = rows_below_title(table);
  if (rows.empty()) drawing.refuse_at(0, "the file has no rows; write one router and its neighbours a line");
  drawing.arrows = Arrows::both_ends;
  for (const LinkMatrix matrix : {LinkMatrix(table.rows()), LinkMatrix(rows)}) {
    if (!drawing.options.header && matrix.fits()) return matrix.read(drawing);
  }
  if (drawing.options.header.value_or(has_counts_row(rows))) return read_counted_rows(rows, drawing);
  read_headed_rows(rows, drawing);
}

}  // namespace loadline::topology
