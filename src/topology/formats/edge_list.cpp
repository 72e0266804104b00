#include <algorithm>
#include <cmath>

#include "core/tables/lines.hpp"
#include "core/tables/table.hpp"
#include "core/text.hpp"
#include "topology/formats/attributes.hpp"
#include "topology/formats/list_headers.hpp"
#include "topology/formats/list_rows.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

const Headings from_headings = {"source",     "src",     "from",    "sourcenode", "fromnode",
                                "fromnodeid", "srcnode", "router1", "routera",    "node1",
                                "nodea",      "switch1", "switcha", "sourceid",   "srcid"};
const Headings to_headings = {"target", "dst",      "to",      "destination", "dest",    "targetnode",
                              "tonode", "tonodeid", "dstnode", "router2",     "routerb", "node2",
                              "nodeb",  "switch2",  "switchb", "targetid",    "dstid"};
const Headings capacity_headings = {"capacity", "cap", "bandwidth", "bw", "speed", "linkspeed", "rate", "weight"};

Speed listed_speed(const Row& row, std::size_t column, std::string_view text, const Drawing& drawing) {
  if (text.empty() || drawing.options.capacity == "none") return {};
  if (const auto number = text == row[column] ? row.try_number(column) : std::nullopt; number && *number > 0) {
    return {*number, Speed::Unit::flits};
  }
  if (const auto speed = parse_physical_speed(text)) return *speed;
  refuse(
      "{}: the capacity is {}; a link is 'router router [capacity]' with a positive number or a speed such as 10Gbps. "
      "Put quotes round a name with spaces, give capacity=none to ignore the rest of each row, or name another format",
      row.place(), excerpt(text));
}

/// One node for 7, 07, +7 and the 7.0 of spreadsheets and NumPy.
NodeIndex listed_node(std::string_view name, std::size_t line, Drawing& drawing) {
  constexpr double largest_exact = 0x1p53;
  const bool is_spelt_out = name.starts_with('0') || name.starts_with('+') ||
                            name.find(".0") != std::string_view::npos || name.find("e+") != std::string_view::npos;
  const auto number = is_spelt_out && !drawing.ours ? parse_number(name) : std::nullopt;
  if (!number || *number != std::floor(*number) || std::abs(*number) > largest_exact) return drawing.node(name, line);
  const NodeIndex index = drawing.node(std::to_string(static_cast<std::int64_t>(*number)), line);
  if (parse_integer(name) && name != "0") drawing.nodes[index].label = name;
  return index;
}

DrawnEdge& add_listed_edge(const Row& row, std::string_view from, std::string_view to, Drawing& drawing) {
  if (from.empty() || to.empty()) {
    refuse(
        "{}: {} names one router; a link is 'router router [capacity]', so check that the file is whole, or give "
        "format=adjacency if a row is a router and its neighbours",
        row.place(), excerpt(cells_from(row, 0)));
  }
  const NodeIndex first = listed_node(from, row.line(), drawing);
  return drawing.add_edge(first, listed_node(to, row.line(), drawing), row.line());
}

/// NetworkX's "{'capacity': 2, 'weight': 1}".
void describe_from_dictionary(std::string text, EdgeDescriber& describer, DrawnEdge& edge) {
  std::erase_if(text, [](char letter) { return letter == '{' || letter == '}' || letter == '\'' || letter == '"'; });
  Attributes attributes;
  for (const std::string_view item : split(text, ',')) {
    const auto colon = item.find(':');
    if (colon != std::string_view::npos) attributes.push_back({trimmed(item.substr(0, colon)), item.substr(colon + 1)});
  }
  describer.describe(edge, attributes);
}

void read_plain_rows(const TextTable& table, const ListHeaders& headers, Drawing& drawing) {
  std::vector<ListedLink> listed;
  listed.reserve(table.rows().size());
  for (const Row& row : table.rows()) {
    if (headers.holds_line(row.line())) continue;
    listed.push_back(drawing.ours ? ListedLink{&row, std::string(row[0]), std::string(row[1]), 2} : split_link(row));
  }
  std::size_t skipped = drawing.options.header.value_or(false) && !listed.empty() ? 1 : 0;
  if (!drawing.options.header && !drawing.ours) skipped = count_rows_above_links(listed, drawing);
  if (skipped > 0) {
    drawing.notes.push_back(fmt::format("The links start below line {}, {}; header=false takes every row as a link.",
                                        listed[skipped - 1].row->line(),
                                        excerpt(cells_from(*listed[skipped - 1].row, 0))));
  }
  EdgeDescriber describer(drawing);
  for (const ListedLink& link : std::span(listed).subspan(skipped)) {
    DrawnEdge& edge = add_listed_edge(*link.row, link.from, link.to, drawing);
    const std::string rest = cells_from(*link.row, link.rest);
    if (rest.starts_with('{')) {
      describe_from_dictionary(rest, describer, edge);
    } else {
      edge.speed = listed_speed(*link.row, link.rest, rest, drawing);
    }
  }
  describer.finish();
}

void read_rows_by_header(const Header& header, Drawing& drawing) {
  const std::string wanted = heading_key(drawing.options.capacity);
  const bool chosen = !wanted.empty() && wanted != "none";
  const auto column = find_column(header.row, chosen ? Headings{wanted} : capacity_headings);
  if (chosen && !column) refuse("{}: no column is headed {}; correct capacity=", header.row.place(), excerpt(wanted));
  if (column && wanted != "none") {
    require_one_column(header.row, *column);
    drawing.notes.push_back(fmt::format("Link speeds are from the column {}.", excerpt(header.row[*column])));
  }
  std::vector<std::string> unused;
  for (std::size_t at = 0; at < header.row.size(); ++at) {
    if (at != header.columns[0] && at != header.columns[1] && at != column) unused.push_back(excerpt(header.row[at]));
  }
  if (!unused.empty()) {
    drawing.notes.push_back(
        fmt::format("Columns not used: {}; capacity= names one to use.", joined(unused).substr(0, longest_name)));
  }
  // "Speed (Gb/s)" heads physical speeds.
  const std::string heading = column ? lower_case(header.row[*column]) : "";
  const bool physical = heading.find("bps") != std::string::npos || heading.find("/s") != std::string::npos ||
                        heading.find("speed") != std::string::npos || heading.starts_with('b');
  for (const Row& row : header.body) {
    if (row.size() > header.row.size() && column == header.row.size() - 1) {
      refuse("{}: the row has more cells than the header; put quotes round a cell that holds the separator",
             row.place());
    }
    DrawnEdge& edge = add_listed_edge(row, row[header.columns[0]], row[header.columns[1]], drawing);
    if (column) edge.speed = listed_speed(row, *column, row[*column], drawing);
    if (physical && edge.speed.unit == Speed::Unit::flits) edge.speed.unit = Speed::Unit::unknown;
  }
}

}  // namespace

void read_edge_list(std::string_view text, Drawing& drawing) {
  const ListHeaders headers(text, drawing);
  const TextTable table(drawing.options.path, text);
  const bool may_have_header = drawing.options.header.value_or(true) && !drawing.ours;
  if (const auto header = may_have_header ? table.find_header({from_headings, to_headings}) : std::nullopt) {
    read_rows_by_header(*header, drawing);
  } else {
    read_plain_rows(table, headers, drawing);
  }
  if (drawing.nodes.empty())
    drawing.refuse_at(0, "the file lists no links; write one 'router router [capacity]' a line");
  headers.apply_netbench(drawing);
}

}  // namespace loadline::topology
