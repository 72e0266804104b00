// DOT, as Graphviz's own library reads it.
#include <graphviz/cgraph.h>

#include <cstring>
#include <mutex>
#include <unordered_set>
#include <utility>

#include "core/memory.hpp"
#include "topology/formats/attributes.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

/// Takes the next word, string, comment or mark off `rest`, which ends in LF. It is empty at the end.
std::string_view take_dot_token(std::string_view& rest) {
  const auto is_in_word = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter > 127;
  };
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\n"), rest.size()));
  std::size_t end = std::max<std::size_t>(1, std::ranges::find_if_not(rest, is_in_word) - rest.begin());
  if (rest.starts_with('#') || rest.starts_with("//")) end = rest.find('\n');
  if (rest.starts_with("/*")) end = std::min(rest.find("*/", 2), rest.size()) + 2;
  for (int depth = rest.starts_with('"') ? 1 : 0; depth > 0 && end < rest.size(); end += rest[end] == '\\' ? 2 : 1)
    depth -= rest[end] == '"';
  for (int depth = rest.starts_with('<') ? 1 : 0; depth > 0 && end < rest.size(); ++end)
    depth += (rest[end] == '<') - (rest[end] == '>');
  const std::string_view token = rest.substr(0, end);
  rest.remove_prefix(token.size());
  return token;
}

/// Refuses, before Graphviz starts on it, a short text that would take much time or memory: "{a b ...} -- {c d ...}"
/// makes an edge for every pair, every node and subgraph has room for every attribute, and a string takes quadratic
/// time.
void check_dot_limits(std::string_view text, const Drawing& drawing) {
  constexpr std::size_t most_levels = 100, most_keys = 100, longest_string = 100'000, most_implied = 1'000'000;
  std::string_view rest = text;
  const auto limit = [&](bool is_past, std::size_t most, std::string_view what) {
    if (!is_past) return;
    drawing.refuse_at(1 + std::count(text.data(), rest.data(), '\n'),
                      "the file is past the limit of {} {}; write it more plainly", most, what);
  };
  std::unordered_set<std::string_view> keys, subgraphs;
  std::size_t names = 0, edges = 0, groups = 0, deepest = 0, string = 0;
  std::size_t operand = 0, joined_to = 0;                 // The nodes on this side of an edge, and on the side before.
  std::vector<std::pair<std::size_t, std::size_t>> open;  // For each subgraph, the names before it and its `joined_to`.
  bool in_attributes = false, in_heading = false;
  for (std::string_view token, before = ";"; !(token = take_dot_token(rest)).empty();) {
    if (token[0] == '#' || token[0] == '/') continue;
    const bool is_name = token.size() > 1 || std::ispunct(static_cast<unsigned char>(token[0])) == 0;
    const bool is_joined = before == "-" || before == ">" || in_heading;
    if (token == "=") keys.insert(before);
    if (is_name) string = token.size() + (before == "+" ? string : 0);
    in_attributes = token == "[" || (in_attributes && token != "]");
    std::size_t added = 0;
    if (token == "-" && before != "-" && !in_attributes) {
      joined_to = std::exchange(operand, 0);
    } else if (token == "{") {
      // Newer versions of Graphviz drop what follows the first graph without a word.
      if (groups++ > 0 && open.empty()) drawing.reject("the file holds several graphs; keep one graph a file");
      // A named subgraph may already hold any earlier node.
      const bool reopened =
          std::exchange(in_heading, false) && !subgraphs.insert(before).second && lower_case(before) != "subgraph";
      open.emplace_back(reopened ? 0 : names, is_joined ? joined_to : 0);
      joined_to = operand = 0;
    } else if (token == "}" && !open.empty()) {
      std::tie(added, joined_to, operand) = std::tuple(names - open.back().first, open.back().second, 0);
      open.pop_back();
    } else if (is_name && before != ":" && !in_heading && !in_attributes) {
      if (before != "," && !is_joined) joined_to = operand = 0;
      in_heading = lower_case(token) == "subgraph";
      names += added = 1;
    }
    operand += added;
    edges += added * joined_to;
    deepest = std::max(deepest, open.size());
    before = token;
    limit(string > longest_string, longest_string, "characters a string");
    limit(deepest > most_levels, most_levels, "levels of subgraphs");
    limit(keys.size() > most_keys, most_keys, "attribute names");
    limit(edges > most_implied + text.size(), most_implied, "edges between sets of nodes");
  }
  // Graphviz crashes when memory runs out. Each object also has an entry in every subgraph round it.
  const double bytes = 1.0 * (names + 2 * edges + 8 * groups) * (100 + 100 * deepest + 8 * keys.size());
  require_memory(bytes + 2.0 * text.size(), "reading " + drawing.path, "give it as an edge list");
}

using DotGraph = std::unique_ptr<Agraph_t, int (*)(Agraph_t*)>;

// Graphviz's parser keeps its state, and reports its errors, through globals.
std::mutex graphviz_mutex;
std::string graphviz_errors;

int collect_error(char* message) {
  constexpr std::size_t longest = 400;
  if (graphviz_errors.size() < longest) graphviz_errors += message;
  return 0;
}

int give_text(void* channel, char* buffer, int size) {
  auto& rest = *static_cast<std::string_view*>(channel);
  const std::size_t given = rest.copy(buffer, size);
  rest.remove_prefix(given);
  return static_cast<int>(given);
}

/// Newer versions of Graphviz do this themselves, and lack the call.
void count_lines_from(auto line) {
  if constexpr (requires { agreadline(line); }) agreadline(line);
}

DotGraph parse_dot(std::string_view text, const Drawing& drawing) {
  static Agiodisc_t input = {give_text, AgIoDisc.putstr, AgIoDisc.flush};
  static Agdisc_t discipline = [] {
    Agdisc_t own = AgDefaultDisc;
    own.io = &input;
    return own;
  }();
  graphviz_errors.clear();
  const agusererrf earlier_handler = agseterrf(collect_error);
  const agerrlevel_t earlier_level = agseterr(AGWARN);
  agreseterrors();
  count_lines_from(1);
  DotGraph graph(agread(&text, &discipline), agclose);
  // Reading to the end also leaves nothing in the parser for the next file.
  while (graph && DotGraph(agread(&text, &discipline), agclose)) continue;
  const bool failed = !graph || agerrors() >= AGERR;
  agseterr(earlier_level);
  agseterrf(earlier_handler);
  if (!failed) return graph;
  const std::string_view error = R"(error: ([^\n]*))"_re.search(graphviz_errors)[1];
  drawing.refuse_at(parse_integer(R"(in line (\d+))"_re.search(error)[1]).value_or(0),
                    "Graphviz cannot read this ({}); correct it, or check that the file is whole",
                    error.empty() ? "it holds no graph" : error);
}

/// `kind` is AGRAPH, AGNODE or AGEDGE.
Attributes dot_attributes(Agraph_t* graph, int kind, void* object) {
  Attributes attributes;
  for (Agsym_t* key = agnxtattr(graph, kind, nullptr); key != nullptr; key = agnxtattr(graph, kind, key)) {
    const char* text = agxget(object, key);
    const KeyValue attribute{key->name, {text, strnlen(text, longest_name + 1)}};
    // Labels with fields, markup or several lines are pictures, not names.
    const bool is_picture = attribute.key == "label" && attribute.value.find_first_of("|<\\\n") != std::string::npos;
    if (*text != '\0' && !is_picture) attributes.push_back(attribute);
  }
  return attributes;
}

/// From 1, for a port such as "7" or "p7:n"; 0 for a compass point.
std::uint32_t port_number(std::string_view port) {
  return port.empty() ? 0 : parse_integer(R"(\d+)"_re.search(port)[0]).value_or(-1) + 1;
}

}  // namespace

void read_dot(std::string_view text, Drawing& drawing) {
  check_dot_limits(text, drawing);
  const std::lock_guard lock(graphviz_mutex);
  const DotGraph owner = parse_dot(text, drawing);
  Agraph_t* const graph = owner.get();
  describe_graph(drawing, dot_attributes(graph, AGRAPH, graph));
  std::vector<Agedge_t*> edges;
  for (Agnode_t* node = agfstnode(graph); node != nullptr; node = agnxtnode(graph, node)) {
    describe_node(drawing, drawing.node(agnameof(node)), dot_attributes(graph, AGNODE, node));
    for (Agedge_t* edge = agfstout(graph, node); edge != nullptr; edge = agnxtout(graph, edge)) edges.push_back(edge);
  }
  std::ranges::sort(edges, {}, [](Agedge_t* edge) { return static_cast<std::uint64_t>(AGSEQ(edge)); });
  EdgeDescriber describer(drawing);
  for (Agedge_t* listed : edges) {
    const Attributes attributes = dot_attributes(graph, AGEDGE, listed);
    DrawnEdge& edge =
        describer.add(drawing.node(agnameof(agtail(listed))), drawing.node(agnameof(aghead(listed))), attributes);
    edge.arrow =
        agisdirected(graph) != 0 && value_of(attributes, "dir") != "both" && value_of(attributes, "dir") != "none";
    edge.from_port = port_number(value_of(attributes, "tailport"));
    edge.to_port = port_number(value_of(attributes, "headport"));
  }
  describer.finish();
  // An arrow between two numbered ports is a cable, whichever way it is drawn.
  const auto joins_ports = [](const DrawnEdge& edge) { return edge.from_port > 0 && edge.to_port > 0; };
  drawing.arrows = std::ranges::all_of(drawing.edges, joins_ports) ? Arrows::plain : Arrows::drawn;
}

}  // namespace loadline::topology
