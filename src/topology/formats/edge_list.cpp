// One link a row: "router router [capacity]", or a table whose header says what its columns are.
#include <unordered_set>

#include "topology/formats/lists.hpp"

namespace loadline::topology {
namespace {

/// Whether a column holds consecutive integers, as the rows' own numbers do.
bool counts_rows(ListRows rows, std::size_t column, std::size_t fewest_rows) {
  const auto first = rows.size() < fewest_rows ? std::nullopt : parse_number(rows[0][column]);
  return first && std::ranges::all_of(rows, [&](const ListRow& row) {
           return parse_number(row[column]) == *first + static_cast<double>(&row - rows.data());
         });
}

/// Where the colon before a port is. A name may hold colons, as a MAC address does, and so may a port: "et-0/0/1:2".
std::size_t port_colon(std::string_view end) { return end.rfind(':', end.find('/', end.find(':'))); }

/// Whether the ends are "name:port". As routers, such ends would form islands of two.
bool ends_are_ports(ListRows rows, ColumnPair ends) {
  const auto has_colon = [&](const ListRow& row) {
    return std::min(row[ends[0]].find(':'), row[ends[1]].find(':')) != std::string::npos;
  };
  if (std::ranges::none_of(rows, has_colon)) return false;
  std::unordered_map<std::string_view, std::string_view> neighbour;
  std::unordered_set<std::string_view> junctions;
  for (const ListRow& row : rows) {
    for (const auto& [end, other] : {std::pair(row[ends[0]], row[ends[1]]), {row[ends[1]], row[ends[0]]}}) {
      if (neighbour.try_emplace(end, other).first->second != other) junctions.insert(end);
    }
  }
  const auto island = std::ranges::find_if(rows, [&](const ListRow& row) {
    return has_colon(row) && !junctions.contains(row[ends[0]]) && !junctions.contains(row[ends[1]]);
  });
  const auto reused = std::ranges::find_if(junctions, [](std::string_view end) { return end.find(':') != end.npos; });
  if (island == rows.end() || reused == junctions.end()) return island != rows.end();
  refuse(
      "{}: the ends look like name:port, but {} has two cables; correct it, or give ports=true to read them so, or "
      "ports=false if the colon is part of a name",
      island->row->place(), excerpt(*reused));
}

/// Refuses a list whose first two cells may not be its ends, or that has cells which no heading explains.
void require_plain_shape(ListRows rows, const LinkColumns& columns, const Settings& keys) {
  if (keys.given("columns") || rows.empty()) return;
  const auto is_loop = [](const ListRow& row) { return row[0] == row[1]; };
  const bool lacks_heading = columns.headings.empty()
                                 ? rows[0].size() == 3 && is_loop(rows[0])
                                 : rows[0].size() == columns.headings.size() + 1 && rows[0][0] == "1";
  if (lacks_heading && counts_rows(rows, 0, 2) && !rows[0][2].starts_with('{')) {
    refuse("{}: the first column may number the rows; give columns={}+{} if it does, and columns={}+{} if not",
           rows[0].row->place(), columns.ends[0] + 2, columns.ends[1] + 2, columns.ends[0] + 1, columns.ends[1] + 1);
  }
  const auto mixes_separators = [](const ListRow& row) {
    if (row[0].find(',') == std::string::npos && row[1].find(',') != std::string::npos) return row[1][0] != '(';
    return words(row[0]).size() == 2 && row[0][0] != '(' && (parse_number(words(row[0])[0]) || parse_number(row[1]));
  };
  if (columns.headings.empty() && std::ranges::all_of(rows, mixes_separators)) {
    refuse(
        "{}: the row has both spaces and another separator; use one separator, or give columns=1+2 if the ends are "
        "{} and {}",
        rows[0].row->place(), excerpt(rows[0][0]), excerpt(rows[0][1]));
  }
  // A last column may lack its heading, but a cell too many in some rows is a stray separator.
  const auto is_as_wide = [&](const ListRow& row) { return row.size() == rows[0].size(); };
  if (columns.headings.size() > 2 && edge_key(columns.headings.back()).kind != EdgeKey::speed &&
      std::ranges::all_of(rows, is_as_wide))
    return;
  for (const ListRow& row : rows) {
    if (row.size() <= std::max<std::size_t>(columns.headings.size(), 3) || keys.given("capacity")) continue;
    refuse(
        "{}: the row has {} cells, and a link is 'router router [capacity]' unless a header names more. Put quotes "
        "round a cell that holds the separator, number the columns as in columns=1+2,capacity=3, give capacity=none "
        "to ignore the rest of each row, or give format=adjacency if a row is a router and its neighbours",
        row.row->place(), row.size());
  }
}

/// "# loadline-edges VERSION [links=L] [p=N] [gbps=G]", and after it any "# router NAME TERMINALS".
void read_our_comment(std::string_view line, Drawing& drawing) {
  const auto parts = line.starts_with('#') ? words(line) : std::vector<std::string_view>();
  if (drawing.ours && parts.size() == 4 && parts[1] == "router")
    describe_node(drawing, drawing.declare(parts[2]), {{"terminals", parts[3]}});
  if (parts.size() < 3 || parts[1] != "loadline-edges") return;
  drawing.set_version(parts[2]);
  for (const Match& key : R"(\s(p|links)=(\S+))"_re.search_all(line)) drawing.assume(lower_case(key[1]), key[2]);
  describe_graph(drawing, {{"gbps", R"(\sgbps=(\S+))"_re.search(line)[1]}});
}

/// NetBench's `KEY=VALUE` lines, by lower-case key: each value and its line. Empty for any other list.
using NetBenchHeaders = std::map<std::string, std::pair<std::string, std::size_t>>;

/// Which nodes are in "incl_range(FIRST,LAST)" or "set(A,B,...)".
std::vector<bool> members(const NetBenchHeaders& headers, const std::string& key, const Drawing& drawing) {
  std::vector<bool> is_member(drawing.nodes.size());
  if (!headers.contains(key)) return is_member;
  const auto& [text, line] = headers.at(key);
  const Match set = R"(incl_range\( *(\d{1,9}) *, *(\d{1,9}) *\)|set\(([\d, ]*)\))"_re.match(text);
  if (!set)
    drawing.refuse_at(line, "{} is no set of nodes; write incl_range(FIRST,LAST) or set(A,B,...)", excerpt(text));
  const auto add = [&, at = line](std::string_view id) {
    const auto node = drawing.find(id);
    if (!node) drawing.refuse_at(at, "no link names the node {}; check that the file is whole", excerpt(id));
    is_member[*node] = true;
  };
  for (const Match& id : R"(\d+)"_re.search_all(set[3])) add(id[0]);
  for (auto id = parse_integer(set[1]).value_or(0); id <= parse_integer(set[2]); ++id) add(std::to_string(id));
  return is_member;
}

NetBenchHeaders netbench_headers(std::string_view text, Drawing& drawing) {
  NetBenchHeaders headers;
  if (text.find('=') == text.npos) return headers;
  drawing.read_lines(text, [&](std::string_view line) {
    const Match header = R"((\|[ve]\||tors|servers|switches)\s*=([^#]*).*)"_re.match(line);
    if (header && !headers.try_emplace(lower_case(header[1]), trimmed(header[2]), drawing.line).second)
      drawing.reject("{} is given twice; keep one", excerpt(header[1]));
  });
  return headers;
}

/// Checks the counts against the links, and marks the nodes that carry traffic.
void apply_netbench(const NetBenchHeaders& headers, Drawing& drawing) {
  for (const auto& [key, found, noun] :
       {std::tuple("|e|", std::ssize(drawing.edges), "edges"), {"|v|", std::ssize(drawing.nodes), "nodes"}}) {
    if (!headers.contains(key)) continue;
    const auto& [stated, line] = headers.at(key);
    if (parse_integer(stated) != found)
      drawing.refuse_at(line, "the header states {} {} and the file has {}; check that it is whole", excerpt(stated),
                        noun, found);
  }
  const auto is_tor = members(headers, "tors", drawing);
  const auto is_server = members(headers, "servers", drawing);
  const bool has_servers = std::ranges::count(is_server, true) > 0;
  const bool has_tors = std::ranges::count(is_tor, true) > 0;
  if (!has_servers && !has_tors) return;
  // Servers that are their own top-of-rack switches stand for p terminals each.
  for (NodeIndex id = 0; DrawnNode & node : drawing.nodes) {
    node.host = has_tors && is_server[id] && !is_tor[id];
    node.takes_p = !node.host && (has_servers ? is_server : is_tor)[id];
    node.terminals = 0;
    ++id;
  }
  drawing.note("Only NetBench's {} carry traffic.", has_servers ? "Servers" : "ToRs");
}

/// Each column's heading, or else its number. In the plain form the third holds capacities.
std::vector<std::string> column_keys(ListRows rows, const LinkColumns& columns, Drawing& drawing) {
  constexpr std::size_t fewest_counted_rows = 4;
  std::vector<std::string> keys = columns.headings;
  for (const ListRow& row : rows) {
    while (keys.size() < row.size()) keys.push_back(std::to_string(keys.size() + 1));
  }
  const bool is_plain = columns.headings.size() < 3 && keys.size() > 2 && !drawing.keys.given("columns");
  if (is_plain && (drawing.ours || !counts_rows(rows, 2, fewest_counted_rows))) keys[2] = "capacity";
  const auto numbered = parse_integer(drawing.key("capacity")).value_or(0);
  if (numbered > 0 && numbered <= std::ssize(keys)) drawing.keys.set("capacity", keys[numbered - 1]);
  return keys;
}

/// The cells of a row that are not its ends.
Attributes other_cells(const ListRow& row, ColumnPair ends, std::span<const std::string> keys) {
  Attributes attributes;
  for (std::size_t column = 0; column < row.size(); ++column) {
    // An arrow has no cell here, so a row's cells are matched to its table's from the right.
    const std::size_t in_table = row.row->size() - row.size() + column;
    if (column == ends[0] || column == ends[1]) continue;
    attributes.push_back(
        {keys[column], row[column], (*row.row)[in_table] == row[column] ? row.row : nullptr, in_table});
  }
  return attributes;
}

void read_links(ListRows rows, const LinkColumns& columns, Drawing& drawing) {
  const std::vector<std::string> keys = column_keys(rows, columns, drawing);
  std::vector<std::size_t> port_columns;
  for (std::size_t column = 0; column < keys.size(); ++column) {
    if (edge_key(keys[column]).kind == EdgeKey::port) port_columns.push_back(column);
  }
  const bool has_suffixes =
      drawing.keys.given("ports") ? drawing.keys.flag("ports") : !drawing.ours && ends_are_ports(rows, columns.ends);
  if (has_suffixes) drawing.note("Each end is name:port; ports=false keeps the colon as part of a name.");
  if (has_suffixes || port_columns.size() == 2) drawing.arrows = Arrows::both_ends;
  std::unordered_map<std::string, std::uint32_t> port_numbers = {{"", 0}};
  const auto node_and_port = [&](const ListRow& row, std::size_t side) {
    std::string name(row[columns.ends[side]]);
    const bool is_placeholder = name == "-" || name == "NaN" || lower_case(name) == "n/a" || name == "{}" ||
                                name.starts_with("{'") || (name.starts_with('#') && !opens_comment(name));
    if (name.empty() || (is_placeholder && !drawing.ours)) {
      drawing.reject(
          "{} names one router, and a link needs two; check that the file is whole, or give "
          "format=adjacency if a row is a router and its neighbours",
          excerpt(joined(row.cells, " ")));
    }
    std::string port(port_columns.size() == 2 ? row[port_columns[side]] : "");
    if (has_suffixes) std::erase(name, '"');  // As in "leaf1":"swp2".
    if (const auto colon = port_colon(name); has_suffixes && colon != name.npos) {
      port = name.substr(colon + 1);
      name.resize(colon);
    }
    const NodeIndex node = drawing.ours ? drawing.node(name) : listed_node(name, drawing);
    return std::pair(node, port_numbers.try_emplace(port, port_numbers.size()).first->second);
  };
  EdgeDescriber describer(drawing, true);
  for (const ListRow& row : rows) {
    drawing.line = row.line();
    const auto [from, from_port] = node_and_port(row, 0);
    const auto [to, to_port] = node_and_port(row, 1);
    DrawnEdge& edge = row.size() == 3 && row[2].starts_with('{')
                          ? describer.add_with_dictionary(from, to, row.cells[2])
                          : describer.add(from, to, other_cells(row, columns.ends, keys));
    edge.from_port = from_port;
    edge.to_port = to_port;
  }
  describer.finish();
}

}  // namespace

void read_edge_list(std::string_view text, Drawing& drawing) {
  drawing.read_lines(text, [&](std::string_view line) { read_our_comment(line, drawing); });
  const NetBenchHeaders netbench = netbench_headers(text, drawing);
  const TextTable table(drawing.path, text);
  std::vector<ListRow> rows = list_rows(table, drawing.ours);
  // Programs built on NetBench add keys of their own.
  if (!netbench.empty())
    std::erase_if(rows, [](const ListRow& row) { return joined(row.cells).find('=') != std::string::npos; });
  const LinkColumns columns = drawing.ours ? LinkColumns{} : find_link_columns(table, rows, drawing);
  std::erase_if(rows,
                [&](const ListRow& row) { return row.line() <= columns.header_line || row.cells == columns.headings; });
  if (columns.header_line > 0)
    drawing.note("The links start below line {}, with their ends in columns {} and {}.", columns.header_line,
                 columns.ends[0] + 1, columns.ends[1] + 1);
  require_plain_shape(rows, columns, drawing.keys);
  read_links(rows, columns, drawing);
  if (drawing.nodes.empty())
    drawing.refuse_at(0, "the file lists no links; write one 'router router [capacity]' a line");
  apply_netbench(netbench, drawing);
}

}  // namespace loadline::topology
