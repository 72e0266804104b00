#include <algorithm>
#include <array>
#include <cmath>

#include "core/tables/lines.hpp"
#include "core/tables/separator.hpp"
#include "core/tables/table.hpp"
#include "core/text.hpp"
#include "topology/formats/attributes.hpp"
#include "topology/formats/link_columns.hpp"
#include "topology/formats/link_headings.hpp"
#include "topology/formats/list_ends.hpp"
#include "topology/formats/list_headers.hpp"
#include "topology/formats/list_rows.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

Speed listed_speed(const Row& row, std::size_t column, std::string_view text, const Drawing& drawing) {
  if (text.empty() || drawing.options.capacity == "none") return {};
  auto number = text == row[column] ? row.try_number(column) : std::nullopt;
  if (!number) number = parse_number(without_numpy_types(text));
  if (number && *number > 0) return {*number, Speed::Unit::flits};
  if (const auto speed = parse_physical_speed(text)) return *speed;
  refuse(
      "{}: the capacity is {}; a link is 'router router [capacity]' with a positive number or a speed such as 10Gbps. "
      "Put quotes round a name with spaces, number the columns as in columns=1+2,capacity=3, give capacity=none to "
      "ignore the rest of each row, or format=adjacency if a row is a router and its neighbours",
      row.place(), excerpt(text));
}

/// One node for 7, 07, +7 and the 7.0 of spreadsheets and NumPy.
NodeIndex listed_node(std::string_view name, std::size_t line, Drawing& drawing) {
  constexpr double largest_exact = 0x1p53;
  const bool is_spelt_out =
      name.starts_with('0') || name.find(".0") != std::string_view::npos || name.find('+') != std::string_view::npos;
  const auto number = is_spelt_out && !drawing.ours ? parse_number(name) : std::nullopt;
  if (!number || *number != std::floor(*number) || std::abs(*number) > largest_exact) return drawing.node(name, line);
  const NodeIndex index = drawing.node(std::to_string(static_cast<std::int64_t>(*number)), line);
  if (parse_integer(name) && name != "0") drawing.nodes[index].label = name;
  return index;
}

DrawnEdge& add_listed_edge(const ListedLink& link, const ListedLink& first_link, Drawing& drawing) {
  const Row& row = *link.row;
  // Where routers are named by tuples, a lone tuple is not a link.
  if (link.from.empty() || link.to.empty() ||
      (link.in_tuple && !first_link.in_tuple && first_link.from.starts_with('('))) {
    refuse(
        "{}: {} names one router; a link is 'router router [capacity]', so check that the file is whole, or give "
        "format=adjacency if a row is a router and its neighbours",
        row.place(), excerpt(cells_from(row, 0)));
  }
  for (const std::string* name : {&link.from, &link.to}) {
    if (name->find("{'") == name->npos && name->find("{}") == name->npos) continue;
    refuse("{}: a dictionary stands where a router belongs; check the separators, or give format=multiline",
           row.place());
  }
  const NodeIndex from = listed_node(link.from, row.line(), drawing);
  DrawnEdge& edge = drawing.add_edge(from, listed_node(link.to, row.line(), drawing), row.line());
  edge.from_port = link.from_port;
  edge.to_port = link.to_port;
  return edge;
}

/// Under no heading, a column of the rows' own numbers looks like one of capacities.
void doubt_counting_capacities(Drawing& drawing) {
  constexpr std::size_t fewest_rows = 4;
  const std::vector<DrawnEdge>& edges = drawing.edges;
  const auto is_counted = [&](const DrawnEdge& edge) {
    return edge.speed.unit == Speed::Unit::flits && edge.speed.value == static_cast<double>(&edge - edges.data() + 1);
  };
  if (drawing.ours || edges.size() < fewest_rows || !std::ranges::all_of(edges, is_counted)) return;
  drawing.doubt(
      0,
      "the third column counts 1, 2, 3, ... and was taken as capacities; give capacity=none if it numbers the rows.");
}

void read_plain_rows(const TextTable& table, const ListHeaders& headers, Drawing& drawing) {
  std::vector<ListedLink> listed;
  listed.reserve(table.rows().size());
  for (const Row& row : table.rows()) {
    if (headers.holds_line(row.line())) continue;
    listed.push_back(drawing.ours ? ListedLink{&row, std::string(row[0]), std::string(row[1]), 2} : split_link(row));
  }
  if (!drawing.ours) split_ports(listed, drawing);
  std::size_t skipped = drawing.options.header.value_or(false) && !listed.empty() ? 1 : 0;
  if (!drawing.options.header && !drawing.ours) skipped = count_rows_above_links(listed, drawing);
  if (skipped > 0) {
    drawing.notes.push_back(fmt::format("The links start below line {}, {}; header=false takes every row as a link.",
                                        listed[skipped - 1].row->line(),
                                        excerpt(cells_from(*listed[skipped - 1].row, 0))));
  }
  const auto links = std::span(listed).subspan(skipped);
  if (!drawing.ours) require_one_separator(links);
  EdgeDescriber describer(drawing);
  for (const ListedLink& link : links) {
    DrawnEdge& edge = add_listed_edge(link, links[0], drawing);
    const bool in_tuple = link.in_tuple && !link.in_tuple->empty();
    const std::string rest = in_tuple ? *link.in_tuple : cells_from(*link.row, link.rest);
    if (rest.starts_with('{')) {
      describer.describe_from_dictionary(edge, in_tuple ? rest : cells_from(*link.row, link.rest, table.separator()));
    } else {
      edge.speed = listed_speed(*link.row, link.rest, rest, drawing);
    }
  }
  describer.finish();
  doubt_counting_capacities(drawing);
}

/// The column that the user names or numbers, or else the one whose heading names a speed.
std::optional<std::size_t> capacity_column(const LinkColumns& table, const Drawing& drawing) {
  const std::string wanted = heading_key(drawing.options.capacity);
  if (wanted == "none") return std::nullopt;
  if (const auto number = parse_integer(wanted); number && *number > 0) return *number - 1;
  const auto column =
      table.header ? find_column(*table.header, wanted.empty() ? capacity_headings() : Headings{wanted}) : std::nullopt;
  if (!column && !wanted.empty()) {
    drawing.refuse_at(table.header ? table.header->line() : 0,
                      "no column is headed {}; correct capacity=", excerpt(wanted));
  }
  if (column && table.header) require_one_column(*table.header, *column);
  return column;
}

void note_columns(const LinkColumns& table, std::optional<std::size_t> capacity, Drawing& drawing) {
  const auto name = [&](std::size_t column) {
    return table.header && !(*table.header)[column].empty() ? excerpt((*table.header)[column])
                                                            : std::to_string(column + 1);
  };
  const std::size_t width = table.header ? table.header->size() : table.body.empty() ? 0 : table.body[0].size();
  std::vector<std::string> unused;
  for (std::size_t at = 0; at < width; ++at) {
    const bool is_port = table.ports && std::ranges::count(*table.ports, at) > 0;
    if (std::ranges::count(table.ends, at) == 0 && at != capacity && !is_port) unused.push_back(name(at));
  }
  if (!unused.empty()) {
    drawing.notes.push_back(fmt::format("The ends are in the columns {} and {}; columns= names others.",
                                        name(table.ends[0]), name(table.ends[1])));
    drawing.notes.push_back(
        fmt::format("Columns not used: {}; capacity= names one to use.", joined(unused).substr(0, longest_name)));
  }
  if (capacity) drawing.notes.push_back(fmt::format("Link speeds are from the column {}.", name(*capacity)));
}

/// What spreadsheets and pandas put in a cell that has no value.
bool is_placeholder(std::string_view cell) {
  return cell == "-" || cell == "NaN" || lower_case(cell) == "n/a" || (cell.starts_with('#') && !opens_comment(cell));
}

void read_columns(const LinkColumns& table, Drawing& drawing) {
  if (table.doubt) throw InputError(*table.doubt);
  const auto column = capacity_column(table, drawing);
  note_columns(table, column, drawing);
  std::vector<ListedLink> links;
  links.reserve(table.body.size());
  PortNumbers ports;
  for (const Row& row : table.body) {
    ListedLink& link =
        links.emplace_back(ListedLink{&row, std::string(row[table.ends[0]]), std::string(row[table.ends[1]])});
    if (!table.ports) continue;
    link.from_port = ports.of(row[(*table.ports)[0]]);
    link.to_port = ports.of(row[(*table.ports)[1]]);
  }
  if (table.ports) drawing.arrows = Arrows::both_ends;
  if (!table.ports) split_ports(links, drawing);
  // "Speed (Gb/s)" heads physical speeds.
  const std::string heading = column && table.header ? lower_case((*table.header)[*column]) : "";
  const bool physical = std::ranges::any_of(std::array{"bps", "/s", "speed", "bandwidth", "bw"},
                                            [&](const char* word) { return heading.find(word) != std::string::npos; });
  for (const ListedLink& link : links) {
    const Row& row = *link.row;
    if (table.header && row.size() > table.header->size() && column == table.header->size() - 1) {
      refuse("{}: the row has more cells than the header; put quotes round a cell that holds the separator",
             row.place());
    }
    if (link.from.starts_with('(') && link.from.find(')') == link.from.npos) {
      refuse("{}: the separator cuts a tuple into columns; put quotes round each name, or delete the header",
             row.place());
    }
    for (const std::size_t end : table.ends) {
      if (!row[end].empty() && !is_placeholder(row[end])) continue;
      refuse("{}: {} stands for a missing end in column {}; name the router, or delete the row", row.place(),
             row[end].empty() ? "an empty cell" : excerpt(row[end]), end + 1);
    }
    DrawnEdge& edge = add_listed_edge(link, link, drawing);
    if (column) edge.speed = listed_speed(row, *column, row[*column], drawing);
    if (physical && edge.speed.unit == Speed::Unit::flits) edge.speed.unit = Speed::Unit::unknown;
  }
}

}  // namespace

void read_edge_list(std::string_view text, Drawing& drawing) {
  const ListHeaders headers(text, drawing);
  const TextTable table(drawing.options.path, text);
  if (const auto columns = drawing.ours ? std::nullopt : find_link_columns(table, drawing.options)) {
    read_columns(*columns, drawing);
  } else {
    read_plain_rows(table, headers, drawing);
  }
  if (drawing.nodes.empty())
    drawing.refuse_at(0, "the file lists no links; write one 'router router [capacity]' a line");
  headers.apply_netbench(drawing);
}

}  // namespace loadline::topology
