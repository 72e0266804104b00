// DOT, as Graphviz's own library reads it.
#include <graphviz/cgraph.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>
#include <unordered_set>
#include <utility>

#include "core/memory.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/attributes.hpp"
#include "topology/formats/lexer.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

/// Refuses, before Graphviz starts on it, a short text that would take much time or memory: "{a b ...} -- {c d ...}"
/// makes an edge for every pair, every node and subgraph has room for every attribute, and a string takes quadratic
/// time.
class DotLimits {
 public:
  explicit DotLimits(const Drawing& drawing) : drawing_(drawing) {}

  void check(std::string_view text) {
    Lexer lexer(text, drawing_.options.path, {.marks = "{}[];,=->:+", .dot_strings = true});
    for (Token token = lexer.next(); token.kind != Token::Kind::end; before_ = token, token = lexer.next()) {
      if (token.is('=')) keys_.insert(before_.text);
      if (token.is_value()) string_ = token.text.size() + (before_.is('+') ? string_ + 1 : 0);
      if (string_ > longest_string) refuse_past(token, longest_string, "characters a string");
      in_attributes_ = token.is('[') || (in_attributes_ && !token.is(']'));
      if (!in_attributes_) step(token);
      if (open_.size() > deepest) refuse_past(token, deepest, "levels of subgraphs");
      if (keys_.size() > most_keys) refuse_past(token, most_keys, "attribute names");
      if (edges_ > most_implied + text.size()) refuse_past(token, most_implied, "edges between sets of nodes");
    }
    // Graphviz crashes when memory runs out. Each object also has an entry in every subgraph round it.
    const double objects = static_cast<double>(names_ + 2 * edges_ + 8 * groups_);
    const double bytes_each =
        100.0 + 100.0 * static_cast<double>(deepest_seen_) + 8.0 * static_cast<double>(keys_.size());
    require_memory(objects * bytes_each + 2.0 * static_cast<double>(text.size()), "reading " + drawing_.options.path,
                   "give it as an edge list");
  }

 private:
  static constexpr std::size_t deepest = 100;
  static constexpr std::size_t most_keys = 100;
  static constexpr std::size_t longest_string = 100'000;
  static constexpr std::size_t most_implied = 1'000'000;

  struct Group {
    std::size_t names_before = 0;
    std::size_t joined_to = 0;
  };

  [[noreturn]] void refuse_past(const Token& token, std::size_t limit, std::string_view what) const {
    drawing_.refuse_at(token.line, "the file is past the limit of {} {}; write it more plainly", limit, what);
  }

  void add_operand(std::size_t nodes) {
    operand_ += nodes;
    edges_ += nodes * joined_to_;
  }

  void step(const Token& token) {
    if (token.is('-') && !before_.is('-')) {
      joined_to_ = std::exchange(operand_, 0);
    } else if (token.is('{')) {
      // Newer versions of Graphviz drop what follows the first graph without a word.
      if (open_.empty() && groups_ > 0) drawing_.refuse_at(0, "the file holds several graphs; keep one graph a file");
      // A named subgraph may already hold any earlier node.
      const bool reopened = heading_ && before_.is_value() && !subgraphs_.insert(before_.text).second &&
                            lower_case(before_.text) != "subgraph";
      const bool joined = heading_ || before_.is('-') || before_.is('>');
      open_.push_back({reopened ? 0 : names_, joined ? joined_to_ : 0});
      joined_to_ = operand_ = 0;
      heading_ = false;
      ++groups_;
      deepest_seen_ = std::max(deepest_seen_, open_.size());
    } else if (token.is('}') && !open_.empty()) {
      joined_to_ = open_.back().joined_to;
      operand_ = 0;
      add_operand(names_ - open_.back().names_before);
      open_.pop_back();
    } else if (token.is_value() && !before_.is(':') && !heading_) {
      if (!before_.is(',') && !before_.is('-') && !before_.is('>')) joined_to_ = operand_ = 0;
      heading_ = token.kind == Token::Kind::word && lower_case(token.text) == "subgraph";
      ++names_;
      add_operand(1);
    }
  }

  const Drawing& drawing_;
  Token before_;
  std::unordered_set<std::string_view> keys_;
  std::unordered_set<std::string_view> subgraphs_;
  std::vector<Group> open_;
  bool in_attributes_ = false;
  bool heading_ = false;       // Between "subgraph" and its brace.
  std::size_t names_ = 0;      // Node names so far.
  std::size_t operand_ = 0;    // Nodes on this side of an edge statement,
  std::size_t joined_to_ = 0;  // and on the side before it.
  std::size_t edges_ = 0;
  std::size_t groups_ = 0;
  std::size_t deepest_seen_ = 0;
  std::size_t string_ = 0;  // The length of the last string, with those that "+" joins to it.
};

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
  if (failed) {
    const std::string_view all = graphviz_errors;
    const std::string_view error = all.substr(all.find("Error: ") == all.npos ? 0 : all.find("Error: ") + 7);
    const auto at = error.find("in line ");
    const auto line = at == error.npos ? 0 : std::strtoul(error.data() + at + 8, nullptr, 10);
    drawing.refuse_at(line, "Graphviz cannot read this ({}); correct it, or check that the file is whole",
                      error.empty() ? "it holds no graph" : trimmed(error.substr(0, error.find('\n'))));
  }
  return graph;
}

std::vector<Agsym_t*> dot_keys(Agraph_t* graph, int kind) {
  std::vector<Agsym_t*> keys;
  for (Agsym_t* key = agnxtattr(graph, kind, nullptr); key != nullptr; key = agnxtattr(graph, kind, key)) {
    keys.push_back(key);
  }
  return keys;
}

Attributes dot_attributes(const std::vector<Agsym_t*>& keys, void* object) {
  Attributes attributes;
  for (Agsym_t* key : keys) {
    const char* value = agxget(object, key);
    if (*value != '\0') attributes.push_back({key->name, {value, strnlen(value, longest_name + 1)}});
  }
  return attributes;
}

/// The number in a port such as "7" or "p7:n"; 0 for a compass point.
std::uint32_t port_number(const Attributes& attributes, std::string_view key) {
  const auto port = std::ranges::find(attributes, key, &KeyValue::key);
  const auto digits = port == attributes.end() ? std::string_view::npos : port->value.find_first_of("0123456789");
  return digits == std::string_view::npos ? 0 : std::strtoul(port->value.data() + digits, nullptr, 10) + 1;
}

void add_dot_nodes(Agraph_t* graph, Drawing& drawing) {
  const auto keys = dot_keys(graph, AGNODE);
  for (Agnode_t* node = agfstnode(graph); node != nullptr; node = agnxtnode(graph, node)) {
    Attributes attributes = dot_attributes(keys, node);
    // Labels with fields, markup or several lines are pictures, not names.
    std::erase_if(attributes, [](const KeyValue& attribute) {
      return attribute.key == "label" && attribute.value.find_first_of("|<\\\n") != std::string_view::npos;
    });
    describe_node(drawing, drawing.node(agnameof(node), 0), attributes);
  }
}

void add_dot_edges(Agraph_t* graph, Drawing& drawing) {
  std::vector<Agedge_t*> edges;
  for (Agnode_t* node = agfstnode(graph); node != nullptr; node = agnxtnode(graph, node)) {
    for (Agedge_t* edge = agfstout(graph, node); edge != nullptr; edge = agnxtout(graph, edge)) edges.push_back(edge);
  }
  std::ranges::sort(edges, {}, [](Agedge_t* edge) { return static_cast<std::uint64_t>(AGSEQ(edge)); });
  EdgeDescriber describer(drawing);
  const auto keys = dot_keys(graph, AGEDGE);
  for (Agedge_t* listed : edges) {
    const Attributes attributes = dot_attributes(keys, listed);
    const NodeIndex from = drawing.node(agnameof(agtail(listed)), 0);
    DrawnEdge& edge = drawing.add_edge(from, drawing.node(agnameof(aghead(listed)), 0), 0);
    edge.arrow = agisdirected(graph) != 0 && std::ranges::none_of(attributes, [](const KeyValue& attribute) {
                   return attribute.key == "dir" && (attribute.value == "both" || attribute.value == "none");
                 });
    edge.from_port = port_number(attributes, "tailport");
    edge.to_port = port_number(attributes, "headport");
    describer.describe(edge, attributes);
  }
  describer.finish();
}

}  // namespace

void read_dot(std::string_view text, Drawing& drawing) {
  DotLimits(drawing).check(text);
  // Graphviz knows no line that ends in a lone carriage return, and would read a comment to the end of such a file.
  std::string plain;
  for (Lines lines(text); lines.next();) plain.append(lines.text()).push_back('\n');
  const std::lock_guard lock(graphviz_mutex);
  const DotGraph graph = parse_dot(plain, drawing);
  describe_graph(drawing, dot_attributes(dot_keys(graph.get(), AGRAPH), graph.get()));
  add_dot_nodes(graph.get(), drawing);
  add_dot_edges(graph.get(), drawing);
  // An arrow between two numbered ports is a cable, whichever way it is drawn.
  const auto joins_ports = [](const DrawnEdge& edge) { return edge.from_port > 0 && edge.to_port > 0; };
  drawing.arrows = std::ranges::all_of(drawing.edges, joins_ports) ? Arrows::plain : Arrows::drawn;
}

}  // namespace loadline::topology
