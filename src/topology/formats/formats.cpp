#include "topology/formats/formats.hpp"

#include <algorithm>
#include <filesystem>

#include "core/files.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/building.hpp"
#include "topology/formats/assemble.hpp"
#include "topology/formats/graph_object.hpp"
#include "topology/formats/readers.hpp"
#include "topology/formats/structure.hpp"

namespace loadline::topology {
namespace {

constexpr Choice<Reader> topology_formats[] = {
    {"edges", read_edge_list, "an edge list"},
    {"adjacency", read_adjacency_list, "an adjacency list"},
    {"multiline", read_multiline_list, "a multiline adjacency list"},
    {"ns3", read_ns3, "an ns-3 or SimAI topology"},
    {"anynet", read_anynet, "BookSim's anynet"},
    {"booksim", booksim_configuration, "a BookSim configuration"},
    {"graphml", read_graphml, "GraphML"},
    {"gml", read_gml, "GML"},
    {"dot", read_dot, "DOT"},
    {"ibnetdiscover", read_ibnetdiscover, "the output of ibnetdiscover"},
    {"iblinkinfo", read_iblinkinfo, "the output of iblinkinfo"},
    {"subnet-list", read_subnet_list, "OpenSM's list of the subnet"},
    {"slurm", read_slurm, "Slurm's topology.conf"},
};

std::string read_text(const std::string& path, const std::string& encoding) {
  std::string text = read_encoded_file(path, encoding);
  require_text(path, text);
  return text;
}

/// A name may be relative to the folder that a program ran in, or be a path on the machine that the files came from.
std::optional<TextFile> open_named_file(const std::string& name, const std::string& from, const std::string& encoding) {
  const std::filesystem::path named = name;
  const auto folder = std::filesystem::path(from).parent_path();
  for (const auto& candidate : {folder / named, named, folder / named.filename()}) {
    if (std::error_code error; std::filesystem::is_regular_file(candidate, error)) {
      return TextFile{candidate.string(), read_text(candidate.string(), encoding)};
    }
  }
  return std::nullopt;
}

ReadOptions read_options(const Settings& settings) {
  ReadOptions options{.path = settings.text("path"), .encoding = settings.optional_text("encoding")};
  options.open_named = [encoding = options.encoding](const std::string& name, const std::string& from) {
    return open_named_file(name, from, encoding);
  };
  if (settings.given("p")) options.terminals_each = count_setting(settings, "p");
  if (settings.given("terminal-routers")) options.terminal_routers = count_setting(settings, "terminal-routers");
  if (settings.given("uplinks")) options.uplinks = settings.integer("uplinks", 1, 1 << 16);
  if (settings.given("latency")) options.latency = settings.text("latency");
  if (settings.given("cycle-ns")) options.cycle_nanoseconds = settings.number("cycle-ns", 1e-6, 1e9);
  if (settings.given("links")) options.links = settings.choice("links", listings);
  if (settings.given("parallel")) options.parallel = settings.flag("parallel");
  if (settings.given("header")) options.header = settings.flag("header");
  if (settings.given("capacity")) options.capacity = settings.text("capacity");
  options.hosts = settings.optional_text("hosts");
  const std::size_t plus = options.hosts.rfind('+');
  if (const std::string last = options.hosts.substr(plus + 1); last == "ports" || last == "forward") {
    options.host_cables = last == "ports" ? HostCables::ports : HostCables::forward;
    options.hosts.resize(plus == std::string::npos ? 0 : plus);
  }
  if (settings.given("columns")) options.columns = settings.text("columns");
  if (settings.given("rate")) options.rate = settings.text("rate");
  if (settings.given("exact-names")) options.exact_names = settings.flag("exact-names");
  if (settings.given("ports")) options.ports = settings.flag("ports");
  return options;
}

TopologyParts assembled(Drawing& drawing, std::string_view format) {
  TopologyParts parts = assemble(drawing);
  parts.notes[0] = fmt::format("Read {} as {}: {}", drawing.options.path, format, parts.notes[0]);
  restore_structure(drawing.structure, parts);
  return parts;
}

TopologyParts read_drawn(Reader read, std::string_view text, ReadOptions options) {
  if (options.uplinks && read != read_slurm)
    refuse("{}: uplinks is only for Slurm's files; leave it out", options.path);
  Drawing drawing(std::move(options));
  read(text, drawing);
  return assembled(drawing, std::ranges::find(topology_formats, read, &Choice<Reader>::value)->help);
}

/// BookSim draws its failed links with its own generator, and may keep requests and replies on different subnets.
std::string unsettled_setting(const BookSimNetwork& network, const Settings& settings) {
  if (network.link_failures > 0 && !settings.given("fail-links") && !settings.given("remove-links")) {
    return fmt::format(
        "{}: link_failures={} does not say which links fail; give fail-links= or remove-links=, or fail-links=0 for "
        "none",
        network.place, network.link_failures);
  }
  if (network.subnets == 1 || settings.given("planes")) return {};
  return fmt::format(
      "{0}: subnets={1} asks for {1} copies of the network; give planes={1} to share the traffic among them, or "
      "planes=1 to study one",
      network.place, network.subnets);
}

TopologyParts read_configured(std::string_view text, ReadOptions options, const Settings& settings) {
  const std::string path = options.path;
  const BookSimNetwork network = read_booksim_config(text, path);
  TopologyParts parts;
  if (network.spec.empty()) {
    const auto file = options.open_named(network.anynet_path, path);
    if (!file) {
      refuse("{}: the network_file {} is neither beside the configuration nor in this folder; correct its path",
             network.place, network.anynet_path);
    }
    options.path = file->path;
    parts = read_drawn(read_anynet, file->text, options);
  } else {
    try {
      parts = make_topology(network.spec).parts();
    } catch (const InputError& error) {
      refuse("{}: {}", network.place, error.what());
    }
    network.adjust(parts);
    for (Channel& channel : parts.channels) channel.latency = options.latency == "none" ? 0 : channel.latency;
    if (options.terminals_each) parts.notes.emplace_back("The configuration fixes the terminals, so p was not used.");
  }
  if (parts.unknown.links.empty()) parts.unknown.links = unsettled_setting(network, settings);
  parts.notes.insert(parts.notes.begin(), network.notes.begin(), network.notes.end());
  parts.notes.insert(parts.notes.begin(),
                     fmt::format("Read {} as a BookSim configuration of {}: {} and {}.", path,
                                 network.spec.empty() ? "an anynet file" : network.spec,
                                 counted(parts.routers, "router"), counted(parts.terminals.size(), "terminal")));
  return parts;
}

}  // namespace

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
      {"cycle-ns", "T", "the nanoseconds in a cycle, for latencies that a file gives as times"},
      {"hosts", "WHICH",
       "the nodes that are hosts: leaves, none, or the start of their names. Alone or after a +, ports makes each "
       "cable of a host a terminal, and forward makes hosts routers"},
  };
}

TopologyParts read_topology(const Settings& settings, GraphObject& graph) {
  Drawing drawing(read_options(settings));
  read_graph_object(graph, drawing);
  TopologyParts parts = assembled(drawing, "a graph");
  for (const DrawnNode& node : drawing.nodes) {
    graph.routers.push_back(node.host ? std::nullopt : std::optional(node.number));
  }
  return parts;
}

TopologyParts read_topology(const Settings& settings) {
  ReadOptions options = read_options(settings);
  const std::string text = read_text(options.path, options.encoding);
  const Reader read =
      settings.given("format") ? settings.choice("format", topology_formats) : recognise_format(text, options);
  if (read == booksim_configuration) return read_configured(text, std::move(options), settings);
  return read_drawn(read, text, std::move(options));
}

}  // namespace loadline::topology
