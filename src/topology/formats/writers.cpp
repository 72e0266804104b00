#include <pugixml.hpp>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cctype>
#include <ostream>
#include <set>
#include <unordered_set>

#include "core/text.hpp"
#include "topology/formats/assemble.hpp"
#include "topology/formats/formats.hpp"
#include "topology/formats/infiniband/fabric.hpp"
#include "topology/formats/property_graph.hpp"
#include "topology/formats/structure.hpp"
#include "topology/links.hpp"
#include "topology/slots.hpp"
#include "topology/unknowns.hpp"

namespace loadline::topology {
namespace {

using Losses = std::vector<std::string>;
using NameFilter = bool (*)(unsigned char letter, bool first);

/// XML parsers refuse a whole file for one byte that is not UTF-8, or one control character.
std::string printable(const std::string& name) {
  std::string text = boost::locale::conv::utf_to_utf<char>(name);
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, '_');
  return text.empty() ? "_" : text;
}

/// What every writer asks of a network.
class Export {
 public:
  Export(const Topology& network, NameFilter allows) : topology(network), parts(network.parts()), slots(network) {
    choose_edges();
    choose_names(allows);
  }

  bool has_capacities() const {
    return std::ranges::any_of(parts.channels, [](const Channel& channel) { return channel.capacity != 1; });
  }
  bool has_terminal_speeds() const {
    return std::ranges::any_of(parts.terminals, [](const Terminal& terminal) { return terminal.speed != 1; });
  }
  bool has_terminals_in_order() const { return std::ranges::is_sorted(parts.terminals, {}, &Terminal::router); }
  /// Whether a terminal has a name that does not follow from its router's.
  bool has_terminal_names() const {
    for (RouterId router = 0; router < parts.routers && !parts.terminal_names.empty(); ++router) {
      const auto own = slots.on(router);
      for (std::size_t slot = 0; slot < own.size(); ++slot) {
        const std::string suffix = own.size() == 1 ? "" : fmt::format("/{}", slot);
        if (parts.terminal_names[own[slot]] != topology.router_name(router) + suffix) return true;
      }
    }
    return false;
  }

  const Topology& topology;
  const TopologyParts& parts;
  Slots slots;
  bool directed = false;       ///< Whether some channel has no equal running back.
  std::vector<Channel> edges;  ///< One for each link, or if `directed`, for each channel.
  std::vector<std::string> names;
  Losses losses;

 private:
  void choose_edges() {
    for (const auto [forth, back] : links_of(topology)) {
      const Channel& edge = edges.emplace_back(parts.channels[forth]);
      directed = directed || back == no_channel || parts.channels[back].capacity != edge.capacity ||
                 parts.channels[back].latency != edge.latency;
    }
    if (directed) edges = parts.channels;
  }

  void choose_names(NameFilter allows) {
    std::unordered_set<std::string> taken;
    bool changed = false;
    for (RouterId router = 0; router < parts.routers; ++router) {
      std::string& name = names.emplace_back(printable(topology.router_name(router)));
      for (char& letter : name) letter = allows(letter, &letter == name.data()) ? letter : '_';
      while (!taken.insert(name).second) name += fmt::format("_{}", router);
      changed = changed || name != topology.router_name(router);
    }
    if (changed) losses.emplace_back("some characters in the routers' names, which become _ or are left out");
  }
};

void note_lost_structure(Export& network) {
  const TopologyParts& parts = (network.parts.copies ? *network.parts.copies->original : network.topology).parts();
  if (parts.twisted_grid) network.losses.emplace_back("the coordinates, which patterns such as tornado need");
  if (parts.grid || parts.group_size > 0) {
    network.losses.push_back(fmt::format("the {}, so that minimal paths default to the shortest ones and not to {}",
                                         parts.grid ? "coordinates" : "groups", parts.grid ? "dor" : "hierarchical"));
  }
  if (!parts.levels.empty()) network.losses.emplace_back("the routers' levels");
}

void write_edge_list(Export& network, std::ostream& out) {
  const TopologyParts& parts = network.parts;
  const std::uint32_t each = network.slots.most();
  std::vector<bool> is_linked(parts.routers);
  for (const Channel& edge : network.edges) is_linked[edge.from] = is_linked[edge.to] = true;
  const bool lists_routers = !parts.router_names.empty() || std::ranges::count(is_linked, false) > 0 ||
                             parts.terminals.size() != std::size_t{each} * parts.routers;
  out << fmt::format("# loadline-edges 1 links={}{}{}\n", network.directed ? "directed" : "once",
                     lists_routers || each == 1 ? "" : fmt::format(" p={}", each),
                     parts.gbps ? fmt::format(" gbps={}", *parts.gbps) : "");
  for (RouterId router = 0; lists_routers && router < parts.routers; ++router) {
    out << fmt::format("# router {} {}\n", network.names[router], network.slots.on(router).size());
  }
  const bool has_capacities = network.has_capacities();
  for (const Channel& edge : network.edges) {
    out << network.names[edge.from] << ' ' << network.names[edge.to]
        << (has_capacities ? fmt::format(" {}\n", edge.capacity) : "\n");
  }
  note_lost_structure(network);
  if (network.has_terminal_names()) network.losses.emplace_back("the terminals' names");
  if (!network.has_terminals_in_order()) network.losses.emplace_back("the terminals' order");
  if (network.has_terminal_speeds()) network.losses.emplace_back("the terminals' speeds");
  if (std::ranges::any_of(network.edges, &Channel::latency)) network.losses.emplace_back("the latencies");
}

void write_anynet(Export& network, std::ostream& out) {
  const TopologyParts& parts = network.parts;
  for (RouterId router = 0; router < parts.routers; ++router) {
    out << "router " << router;
    for (const TerminalId terminal : network.slots.on(router)) out << " node " << terminal;
    for (const ChannelId id : network.topology.channels_from(router)) {
      out << " router " << parts.channels[id].to;
      if (parts.channels[id].latency > 0) out << ' ' << parts.channels[id].latency;
    }
    out << '\n';
  }
  note_lost_structure(network);
  if (!parts.router_names.empty() || !parts.terminal_names.empty()) network.losses.emplace_back("the names");
  if (network.has_capacities() || network.has_terminal_speeds())
    network.losses.emplace_back("the capacities and speeds");
  if (parts.gbps) network.losses.emplace_back("the speed of capacity 1 in Gb/s");
  if (count_parallel_channels(parts.channels) > 0) {
    network.losses.emplace_back("parallel links, of which BookSim keeps one (parallel=true reads them all back)");
  }
  if (std::ranges::count(links_of(network.topology), no_channel, &Link::back) > 0) {
    network.losses.emplace_back("directions, as BookSim runs each link both ways (links=directed reads them back)");
  }
}

/// Calls `on_node(id, properties)` for each router and host, and then `on_edge(from, to, properties)`.
template <class OnNode, class OnEdge>
void visit_graph(const Export& network, const PropertyGraph& graph, const OnNode& on_node, const OnEdge& on_edge) {
  std::string prefix = "terminal";
  while (std::ranges::any_of(network.names, [&](const std::string& name) { return name.starts_with(prefix); }))
    prefix += '_';
  for (RouterId router = 0; router < network.parts.routers; ++router)
    on_node(network.names[router], graph.of_router(router));
  for (TerminalId host = 0; host < graph.hosts(); ++host) {
    Properties own = graph.of_host(host);
    own.emplace_back("label", printable(network.topology.terminal_name(host)));
    on_node(prefix + std::to_string(host), own);
  }
  for (const Channel& edge : network.edges)
    on_edge(network.names[edge.from], network.names[edge.to], graph.of_channel(edge));
  for (const Port& port : graph.ports()) {
    on_edge(prefix + std::to_string(port.host), network.names[port.router],
            Properties{{"capacity", fmt::format("{}", port.speed)}});
  }
}

Properties graph_properties(const Export& network, const PropertyGraph& graph) {
  Properties all = graph.of_graph();
  if (network.directed) all.emplace_back("links", "directed");
  return all;
}

/// One element as a document of its own, so that a large network takes no more memory than it has already.
pugi::xml_document xml_element(const char* tag, const Properties& attributes, const Properties& data = {}) {
  pugi::xml_document document;
  pugi::xml_node element = document.append_child(tag);
  bool stored = true;
  for (const auto& [name, value] : attributes) stored &= element.append_attribute(name).set_value(value.c_str());
  for (const auto& [key, value] : data) {
    pugi::xml_node child = element.append_child("data");
    stored &= child.append_attribute("key").set_value(key) && child.text().set(value.c_str());
  }
  if (!stored) throw std::bad_alloc();  // pugixml does not throw when memory runs out.
  return document;
}

void write_graphml(Export& network, std::ostream& out) {
  const auto print = [&](const pugi::xml_node& node, unsigned depth) {
    (node.type() == pugi::node_document ? node.first_child() : node)
        .print(out, "  ", pugi::format_default, pugi::encoding_utf8, depth);
  };
  std::set<std::string_view> declared;
  const auto declare = [&](const char* owner, const Properties& properties) {
    for (const auto& [key, value] : properties) {
      if (!declared.insert(key).second) continue;
      print(xml_element("key", {{"id", key}, {"for", owner}, {"attr.name", key}, {"attr.type", property_type(key)}}),
            1);
    }
  };
  const PropertyGraph drawn(network.topology, structure_of(network.topology), network.has_terminal_names());
  out << "<?xml version=\"1.0\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
  declare("graph", graph_properties(network, drawn));
  visit_graph(
      network, drawn, [&](const std::string&, const Properties& own) { declare("node", own); },
      [&](const std::string&, const std::string&, const Properties& own) { declare("edge", own); });
  out << "  <graph edgedefault=\"" << (network.directed ? "directed" : "undirected") << "\">\n";
  const pugi::xml_document graph = xml_element("graph", {}, graph_properties(network, drawn));
  for (const pugi::xml_node data : graph.first_child()) print(data, 2);
  visit_graph(
      network, drawn,
      [&](const std::string& id, const Properties& own) {
        print(xml_element("node", {{"id", id}}, own), 2);
      },
      [&](const std::string& from, const std::string& to, const Properties& own) {
        print(xml_element("edge", {{"source", from}, {"target", to}}, own), 2);
      });
  out << "  </graph>\n</graphml>\n";
  if (network.parts.intact) note_lost_structure(network);
}

/// DOT can escape a quote, but not a backslash.
std::string dot_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) quoted += letter == '"' ? "\\\"" : letter == '\\' ? "_" : std::string(1, letter);
  return quoted + '"';
}

std::string dot_list(const Properties& properties) {
  std::vector<std::string> items;
  for (const auto& [key, value] : properties) {
    const bool is_keyword = std::string_view(key) == "node";
    items.push_back((is_keyword ? dot_string(key) : key) + "=" + dot_string(value));
  }
  return items.empty() ? ";\n" : " [" + joined(items) + "];\n";
}

void write_dot(Export& network, std::ostream& out) {
  const PropertyGraph drawn(network.topology, {}, network.has_terminal_names());
  out << (network.directed ? "digraph" : "graph") << " network {\n  graph"
      << dot_list(graph_properties(network, drawn));
  visit_graph(
      network, drawn,
      [&](const std::string& id, const Properties& own) { out << "  " << dot_string(id) << dot_list(own); },
      [&](const std::string& from, const std::string& to, const Properties& own) {
        out << "  " << dot_string(from) << (network.directed ? " -> " : " -- ") << dot_string(to) << dot_list(own);
      });
  out << "}\n";
  note_lost_structure(network);
}

bool fits_edge_list(unsigned char letter, bool first) {
  const bool is_plain_mark = std::string_view("_.:/@+-").find(static_cast<char>(letter)) != std::string_view::npos;
  return std::isalnum(letter) != 0 || letter > 127 || (is_plain_mark && !(first && letter == '/'));
}

struct Writer {
  std::string_view extensions;
  NameFilter allows;
  void (*write)(Export&, std::ostream&);
};

void write_dump(Export& network, std::ostream& out) {
  network.losses = write_ibnetdiscover(network.topology, out);
  note_lost_structure(network);
}

/// Graphviz keeps names that start with % for itself.
bool fits_dot(unsigned char letter, bool first) { return letter != '\\' && !(first && letter == '%'); }
bool fits_any(unsigned char /*letter*/, bool /*first*/) { return true; }

constexpr Choice<Writer> writers[] = {
    {"edges", {".edges .edgelist .el .txt ", fits_edge_list, write_edge_list}, "An edge list"},
    {"graphml", {".graphml .xml ", fits_any, write_graphml}, "GraphML"},
    {"dot", {".dot .gv ", fits_dot, write_dot}, "DOT"},
    {"anynet", {".anynet .bsconf ", fits_any, write_anynet}, "An anynet file"},
    {"ibnetdiscover", {".ibnetdiscover ", fits_any, write_dump}, "An ibnetdiscover dump"},
};

const Choice<Writer>& writer_for(const std::string& path, std::string_view format) {
  const std::string extension = lower_case(path.substr(std::min(path.rfind('.'), path.size())));
  for (const auto& writer : writers) {
    const bool by_extension = !extension.empty() && writer.value.extensions.find(extension + ' ') != path.npos;
    if (format.empty() ? by_extension : writer.name == lower_case(format)) return writer;
  }
  if (!format.empty()) refuse("{}: {}", path, unknown_name("format", format, written_topology_formats()));
  refuse(
      "{}: its extension names no format; end it in .edges, .graphml, .dot, .anynet or .ibnetdiscover, or give "
      "‹format›",
      path);
}

}  // namespace

std::vector<std::string> written_topology_formats() { return names_of(writers); }

std::vector<std::string> print_topology(const Topology& topology, std::ostream& out, const std::string& path,
                                        std::string_view format) {
  const auto& [name, writer, title] = writer_for(path, format);
  require_known(topology, Need::speeds);
  if ((topology.has_extra_ports() || !topology.parts().failed_ports.empty()) && (name == "edges" || name == "anynet")) {
    refuse("{}: this format cannot hold hosts with several ports, or with failed ones; write GraphML or DOT", path);
  }
  Export network(topology, writer.allows);
  if (!topology.parts().unknown.latencies.empty()) network.losses.emplace_back("the latencies, which were left open");
  writer.write(network, out);
  for (std::string& loss : network.losses) loss = fmt::format("{} loses {}.", title, loss);
  if (!network.losses.empty() && name != "graphml" && !topology.parts().intact &&
      topology.parts().unknown.latencies.empty()) {
    network.losses.emplace_back("GraphML keeps everything.");
  }
  return std::move(network.losses);
}

}  // namespace loadline::topology
