#include "topology/formats/formats.hpp"

#include <filesystem>

#include "core/input.hpp"
#include "topology/formats/assemble.hpp"
#include "topology/formats/attributes.hpp"
#include "topology/formats/property_graph.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

using Reader = void (*)(std::string_view text, Drawing& drawing);

constexpr Choice<Reader> topology_formats[] = {
    {"edges", read_edge_list, "an edge list"},
    {"adjacency", read_adjacency_list, "an adjacency list"},
    {"multiline", read_multiline_list, "a multiline adjacency list"},
    {"ns3", read_ns3, "an ns-3 or SimAI topology"},
    {"anynet", read_anynet, "BookSim's anynet"},
    {"booksim", read_booksim_config, "a BookSim configuration"},
    {"graphml", read_graphml, "GraphML"},
    {"gml", read_gml, "GML"},
    {"dot", read_dot, "DOT"},
    {"ibnetdiscover", read_ibnetdiscover, "the output of ibnetdiscover"},
    {"iblinkinfo", read_iblinkinfo, "the output of iblinkinfo"},
    {"subnet-list", read_subnet_list, "OpenSM's list of the subnet"},
    {"slurm", read_slurm, "Slurm's topology.conf"},
};

std::string read_text(const Drawing& drawing) {
  std::string text = read_encoded_file(drawing.path, drawing.key("encoding"));
  require_text(drawing.path, text);
  if (!text.ends_with('\n') || text.find('\r') != text.npos) return with_plain_line_ends(text);
  return text;
}

/// The first lines, shortened, with single spaces and without comments.
std::string opening_lines(std::string_view text) {
  constexpr std::size_t lines_searched = 200;
  constexpr std::size_t letters_searched = 300;
  std::string top;
  std::size_t kept = 0;
  for (Lines lines(text); kept < lines_searched && lines.next();) {
    const std::string_view line = trimmed(lines.text().substr(0, letters_searched));
    if (line.empty() || (comment_text(line) && !line.starts_with("# loadline-edges"))) continue;
    top.append(R"(\s+)"_re.replace(line, " ")).push_back('\n');
    ++kept;
  }
  return R"(^/\*.*?\*/\s*)"_re.replace(top, "");
}

/// By the text alone, as published files have every extension and none.
std::string_view recognised_format(std::string_view text, const Drawing& drawing) {
  refuse_foreign_file(drawing.path, text);
  if (drawing.keys.given("columns")) return "edges";
  const std::string top = opening_lines(text);
  if (top.starts_with('<')) return "graphml";
  // What can stand in one format alone. The earliest in the text wins.
  const std::pair<std::string_view, const Regex&> marks[] = {
      {"edges", "^# loadline-edges"_re},
      {"gml", R"(^(creator[^\n]*)?graph\s*\[)"_re},
      {"dot", R"(^digraph[\s{"]|^(graph|strict)(?=[\s{"])[^{]{0,1000}\{(?!['}]))"_re},
      {"slurm", R"(^([^\n]* )?(switch|ring)name ?=|^block(name|sizes) ?=|\A(include \S+( #[^\n]*)?\n){1,200}\Z)"_re},
      {"subnet-list", R"(^\{[^\n]*nodeguid:)"_re},
      {"iblinkinfo", R"(^[^\n]*==\([^\n]*\)==>)"_re},
      {"ibnetdiscover", R"(^((vendid|switchguid|caguid) ?=|dr path |(sw|ca) \d+ \S+ 0x))"_re},
      // A list may link switch1 to a name in quotes, but hardly to "S-" and 16 digits.
      {"ibnetdiscover", R"re(^(switch|h?ca|rt)( \d+ ?"[^"\n]*"|\d+ ?"\w-[\da-f]{16}"))re"_re},
      {"anynet", R"(^(router|node) \d+ (router|node) \d+\s)"_re},
      {"booksim", R"(^topology ?=|^[^\s=]+ ?=[^\n]*;)"_re},
      // Counts, the switches, and a link. A unit on its rate or its delay tells that from a list of neighbours.
      {"ns3", R"(^\d+ \d+ \d+( [^\n]*)?\n([\d ]+(#[^\n]*)?\n){0,200}\d+ \d+ (\S+bps [\d.]\S*|\S+ [\d.]\S*s) [\d.])"_re},
      // A shell's prompt, as in "[root@login ~]#", is no JSON.
      {"json", R"(\A(\{|\[(?![^\]"{\n]*@)|---\n))"_re}};
  const auto start = [&](const auto& mark) {
    const Match match = mark.second.search(top);
    return match ? match[0].data() - top.data() : std::ssize(top);
  };
  const auto& first = *std::ranges::min_element(marks, {}, start);
  if (start(first) == std::ssize(top)) return kind_of_list(text, drawing);
  if (first.first != "json") return first.first;
  drawing.refuse_at(0, "JSON and YAML are not read; export the network as GraphML, GML, DOT or an edge list");
}

TopologyParts assembled(Drawing& drawing, std::string_view format) {
  const bool is_built = drawing.parts.routers > 0;
  const std::string summary = is_built ? fmt::format("{} and {}.", counted(drawing.parts.routers, "router"),
                                                     counted(drawing.parts.terminals.size(), "terminal"))
                                       : assemble(drawing);
  drawing.parts.notes.insert(drawing.parts.notes.begin(),
                             fmt::format("Read {} as {}: {}", drawing.keys.text("path"), format, summary));
  if (drawing.ours) restore_structure(drawing);
  return std::move(drawing.parts);
}

}  // namespace

std::string open_named_file(std::string_view name, std::string_view what, Drawing& drawing) {
  // A name may be relative to the folder that a program ran in, or be a path on the machine that the files came from.
  const std::filesystem::path named = name;
  const auto folder = std::filesystem::path(drawing.path).parent_path();
  for (const auto& candidate : {folder / named, named, folder / named.filename()}) {
    if (std::error_code error; !std::filesystem::is_regular_file(candidate, error)) continue;
    drawing.path = candidate.lexically_normal();
    return read_text(drawing);
  }
  drawing.reject("{} names {}, which is not there; put it beside this file", what, excerpt(name));
}

std::vector<Parameter> topology_file_parameters() {
  return {
      {"path", "FILE", "a file in any of the formats below"},
      {"p", "N", "terminals a router, where the file names none", "1"},
      {"terminal-routers", "N", "gives terminals to only the first N routers, where the file names none"},
      {"uplinks", "N", "in a Slurm file, the cables between a switch and each of its parents"},
      {"format", "NAME", joined(names_of(topology_formats)) + "; by default, told from the text"},
      {"encoding", "NAME", "the text's encoding, such as windows-1252 or gbk, if it is not UTF-8"},
      {"links", "HOW", "each entry is a link (once), half of one (both-ways) or a one-way channel (directed)"},
      {"parallel", "BOOL", "whether a repeated entry is another link"},
      {"header", "BOOL", "whether a list's first row is a header"},
      {"columns", "A+B", "the headings, or numbers from 1, of the columns that hold a link's ends"},
      {"ports", "BOOL", "whether a list's ends are name:port"},
      {"exact-names", "BOOL", "whether names in a list that differ only in letter case are different routers"},
      {"capacity", "NAME", "the attribute or column that holds link speeds, or none"},
      {"rate", "RATE", "the speed, such as NDR or 100Gbps, of the links that have none or that a dump shows as ???"},
      {"latency", "NAME", "the attribute or column that holds link latencies in cycles, or none"},
      among({"none"}, {"length", "HOW", "none ignores the lengths that the file gives its cables"}),
      real_number(1e-6, 1e9, {"cycle-ns", "T", "the nanoseconds in a cycle, for latencies that a file gives as times"}),
      {"hosts", "WHICH",
       "the nodes that are hosts: leaves, none, or the start of their names. Alone or after a +, ports makes each "
       "cable of a host a terminal, and forward makes hosts routers"},
  };
}

TopologyParts read_topology(const Settings& settings) {
  Drawing drawing(settings);
  const std::string text = read_text(drawing);
  if (!settings.given("format")) drawing.assume("format", recognised_format(text, drawing));
  const auto& [name, read, title] = topology_formats[drawing.keys.position("format", names_of(topology_formats))];
  if (settings.given("uplinks") && name != "slurm") drawing.reject("uplinks is only for Slurm's files; leave it out");
  read(text, drawing);
  return assembled(drawing, title);
}

TopologyParts read_topology(const Settings& settings, GraphObject& graph) {
  const auto viewed = [](const GraphObject::Data& data) {
    Attributes attributes;
    for (const auto& [key, value] : data) attributes.push_back({key, value});
    return attributes;
  };
  Drawing drawing(settings);
  // A drawing program makes arrows by default, but a programmer chooses them.
  drawing.assume("links", graph.directed ? "directed" : "once");
  describe_graph(drawing, viewed(graph.data));
  for (const auto& [name, data] : graph.nodes) describe_node(drawing, drawing.declare(name), viewed(data));
  EdgeDescriber describer(drawing);
  for (const auto& [from, to, data] : graph.edges) describer.add(from, to, viewed(data)).arrow = graph.directed;
  describer.finish();
  TopologyParts parts = assembled(drawing, "a graph");
  for (const DrawnNode& node : drawing.nodes)
    graph.routers.push_back(node.host ? std::nullopt : std::optional(node.number));
  return parts;
}

}  // namespace loadline::topology
