#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <ostream>
#include <set>
#include <unordered_set>

#include "core/tables/headings.hpp"
#include "topology/cluster.hpp"
#include "topology/formats/assemble.hpp"
#include "topology/formats/formats.hpp"
#include "topology/formats/property_graph.hpp"
#include "topology/links.hpp"
#include "topology/unknowns.hpp"

namespace loadline::topology {
namespace {

/// XML parsers refuse a whole file for one byte that is not UTF-8, or one control character.
std::string printable(const std::string& name) {
  const std::string text = R"([\x00-\x1f])"_re.replace(boost::locale::conv::utf_to_utf<char>(name), "_");
  return text.empty() ? "_" : text;
}

/// What every writer asks of a network.
class Export {
 public:
  explicit Export(const Topology& network) : topology(network), parts(network.parts()), slots(network) {
    for (const auto [forth, back] : links_of(topology)) {
      const Channel& edge = edges.emplace_back(parts.channels[forth]);
      directed = directed || back == no_channel || parts.channels[back].capacity != edge.capacity ||
                 parts.channels[back].latency != edge.latency;
    }
    if (directed) edges = parts.channels;
  }

  /// Fills `names`, in which what is `barred` becomes _.
  void choose_names(const Regex& barred) {
    std::unordered_set<std::string> taken;
    bool changed = false;
    for (RouterId router = 0; router < parts.routers; ++router) {
      std::string& name = names.emplace_back(barred.replace(printable(topology.router_name(router)), "_"));
      while (!taken.insert(name).second) name += fmt::format("_{}", router);
      changed = changed || name != topology.router_name(router);
    }
    if (changed) losses.emplace_back("some characters in the routers' names, which become _ or are left out");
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
  std::vector<std::string> losses;
};

void note_lost_structure(Export& network) {
  const TopologyParts& parts = one_copy(network.topology).parts();
  if (parts.twisted_grid) network.losses.emplace_back("the coordinates, which patterns such as tornado need");
  if (parts.grid || parts.group_size > 0) {
    network.losses.push_back(fmt::format("the {}, so that minimal paths default to the shortest ones and not to {}",
                                         parts.grid ? "coordinates" : "groups", parts.grid ? "dor" : "hierarchical"));
  }
  if (!parts.levels.empty()) network.losses.emplace_back("the routers' levels");
}

void write_edge_list(Export& network, std::ostream& out) {
  const TopologyParts& parts = network.parts;
  network.choose_names(R"([\x20-\x2a,;-?\[-^`{-\x7f]|^/)"_re);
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

/// Calls `visit(id, "", properties)` for each router and host, and then `visit(from, to, properties)` for each edge.
void visit_graph(const Export& network, const PropertyGraph& graph,
                 const std::function<void(const std::string&, const std::string&, const Properties&)>& visit) {
  std::string prefix = "terminal";
  while (std::ranges::any_of(network.names, [&](const std::string& name) { return name.starts_with(prefix); }))
    prefix += '_';
  for (RouterId router = 0; router < network.parts.routers; ++router)
    visit(network.names[router], "", graph.of_router(router));
  for (TerminalId host = 0; host < graph.hosts(); ++host) {
    Properties own = graph.of_host(host);
    own.emplace_back("label", printable(network.topology.terminal_name(host)));
    visit(prefix + std::to_string(host), "", own);
  }
  for (const Channel& edge : network.edges)
    visit(network.names[edge.from], network.names[edge.to], graph.of_channel(edge));
  for (const Port& port : graph.ports())
    visit(prefix + std::to_string(port.host), network.names[port.router],
          {{"capacity", fmt::format("{}", port.speed)}});
}

Properties graph_properties(const Export& network, const PropertyGraph& graph) {
  Properties all = graph.of_graph();
  if (network.directed) all.emplace_back("links", "directed");
  return all;
}

std::string xml_text(std::string text) {
  for (const auto& [mark, entity] : {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
    boost::replace_all(text, mark, entity);
  return text;
}

void write_graphml(Export& network, std::ostream& out) {
  network.choose_names("^$"_re);
  const PropertyGraph graph(network.topology, true, network.has_terminal_names());
  std::set<std::string_view> declared;
  const auto declare = [&](const char* owner, const Properties& properties) {
    for (const auto& [key, value] : properties) {
      if (!declared.insert(key).second) continue;
      out << fmt::format("  <key id=\"{0}\" for=\"{1}\" attr.name=\"{0}\" attr.type=\"{2}\" />\n", key, owner,
                         property_type(key));
    }
  };
  const auto print = [&](std::string_view indent, const Properties& properties) {
    for (const auto& [key, value] : properties)
      out << fmt::format("{}<data key=\"{}\">{}</data>\n", indent, key, xml_text(value));
  };
  out << "<?xml version=\"1.0\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
  declare("graph", graph_properties(network, graph));
  visit_graph(network, graph, [&](const std::string& /*from*/, const std::string& to, const Properties& own) {
    declare(to.empty() ? "node" : "edge", own);
  });
  out << "  <graph edgedefault=\"" << (network.directed ? "directed" : "undirected") << "\">\n";
  print("    ", graph_properties(network, graph));
  visit_graph(network, graph, [&](const std::string& from, const std::string& to, const Properties& own) {
    out << (to.empty() ? fmt::format("    <node id=\"{}\">\n", xml_text(from))
                       : fmt::format("    <edge source=\"{}\" target=\"{}\">\n", xml_text(from), xml_text(to)));
    print("      ", own);
    out << (to.empty() ? "    </node>\n" : "    </edge>\n");
  });
  out << "  </graph>\n</graphml>\n";
  if (!network.parts.failed_ports.empty()) note_lost_structure(network);
}

/// DOT can escape a quote, but not a backslash.
std::string dot_string(std::string text) {
  std::ranges::replace(text, '\\', '_');
  return '"' + boost::replace_all_copy(text, "\"", "\\\"") + '"';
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
  network.choose_names(R"(\\|^%)"_re);  // Graphviz keeps names that start with % for itself.
  const PropertyGraph graph(network.topology, false, network.has_terminal_names());
  out << (network.directed ? "digraph" : "graph") << " network {\n  graph"
      << dot_list(graph_properties(network, graph));
  visit_graph(network, graph, [&](const std::string& from, const std::string& to, const Properties& own) {
    out << "  " << dot_string(from) << (to.empty() ? "" : (network.directed ? " -> " : " -- ") + dot_string(to))
        << dot_list(own);
  });
  out << "}\n";
  note_lost_structure(network);
}

void write_dump(Export& network, std::ostream& out) {
  network.losses = write_ibnetdiscover(network.topology, out);
  note_lost_structure(network);
}

struct Writer {
  std::string_view extensions;
  void (*write)(Export&, std::ostream&);
};

constexpr Choice<Writer> writers[] = {
    {"edges", {".edges .edgelist .el .txt", write_edge_list}, "An edge list"},
    {"graphml", {".graphml .xml", write_graphml}, "GraphML"},
    {"dot", {".dot .gv", write_dot}, "DOT"},
    {"anynet", {".anynet .bsconf", write_anynet}, "An anynet file"},
    {"ibnetdiscover", {".ibnetdiscover", write_dump}, "An ibnetdiscover dump"},
};

const Choice<Writer>& writer_for(const std::string& path, std::string_view format) {
  const std::string extension = lower_case(path.substr(std::min(path.rfind('.'), path.size())));
  for (const auto& writer : writers) {
    if (format.empty() ? is_listed(extension, writer.value.extensions) : writer.name == lower_case(format))
      return writer;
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
  Export network(topology);
  if (!topology.parts().unknown.latencies.empty()) network.losses.emplace_back("the latencies, which were left open");
  const bool keeps_lengths = name == "graphml" || name == "dot";
  if (!keeps_lengths && std::ranges::any_of(network.edges, &Channel::length))
    network.losses.emplace_back("the cables' lengths");
  writer.write(network, out);
  for (std::string& loss : network.losses) loss = fmt::format("{} loses {}.", title, loss);
  if (!network.losses.empty() && name != "graphml" && topology.parts().failed_ports.empty() &&
      topology.parts().unknown.latencies.empty()) {
    network.losses.emplace_back("GraphML keeps everything.");
  }
  return std::move(network.losses);
}

}  // namespace loadline::topology
