#include "fuzz/targets.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <set>

#include "collective/selection/timings.hpp"
#include "core/error.hpp"
#include "core/regex/regex.hpp"
#include "core/spec.hpp"
#include "routing/forwarding/tables.hpp"
#include "routing/path_file.hpp"
#include "topology/building.hpp"
#include "topology/catalogue.hpp"
#include "topology/failures.hpp"
#include "topology/formats/formats.hpp"
#include "topology/specs.hpp"
#include "topology/subnet.hpp"
#include "traffic/formats/formats.hpp"
#include "traffic/placement.hpp"

namespace loadline::fuzz {
namespace {

/// The path of a file that now holds `text`. Beside it is leaves.conf, for Slurm's Include.
std::string file_holding(std::string_view text) {
  static const struct Folder {
    std::filesystem::path path = std::filesystem::temp_directory_path() / fmt::format("loadline-fuzz-{}", getpid());
    Folder() {
      std::filesystem::create_directory(path);
      std::ofstream(path / "leaves.conf") << "SwitchName=s0 Nodes=a\nSwitchName=s1 Nodes=b\n";
    }
    ~Folder() { std::filesystem::remove_all(path); }
  } folder;
  std::ofstream(folder.path / "input") << text;
  return folder.path / "input";
}

// The text's length picks the user's keys, so that a corpus is made of plain files.
constexpr const char* keys_by_length[32] = {"links=once",
                                            "links=both-ways",
                                            "links=directed",
                                            "header=true",
                                            "header=false",
                                            "parallel=true",
                                            "parallel=false",
                                            "hosts=leaves",
                                            "hosts=h",
                                            "capacity=weight",
                                            "p=2",
                                            "",
                                            "columns=2+3",
                                            "columns=source+target",
                                            "ports=true",
                                            "ports=false",
                                            "hosts=forward",
                                            "capacity=3",
                                            "hosts=ports",
                                            "cycle-ns=2",
                                            "latency=latency",
                                            "terminal-routers=2",
                                            "exact-names=true",
                                            "exact-names=false",
                                            "rate=10Gbps",
                                            "",
                                            "",
                                            "",
                                            "",
                                            "",
                                            "",
                                            ""};

/// A parser that accepts a text must give a sound network: `Topology` refusing it would be our fault, not the file's.
/// With no `format`, the text is recognised too.
void parse_network(std::string_view given, std::string_view format) {
  std::string text(given);
  // A file may name another, which must not be one of this machine's.
  if (R"(include|network_file)"_re.search(text)) text = R"(/)"_re.replace(text, "#");
  Settings settings = spec_settings(fmt::format("file:{}", keys_by_length[text.size() % 32]),
                                    topology::topology_file_parameters() + topology::common_topology_parameters());
  settings.set("path", file_holding(text));
  if (!format.empty()) settings.set("format", std::string(format));
  TopologyParts parts = topology::read_topology(settings);
  ensure(parts.router_names.empty() || parts.router_names.size() == parts.routers, "a router has no name");
  ensure(parts.terminal_names.empty() || parts.terminal_names.size() == parts.terminals.size(),
         "a terminal has no name");
  ensure(!parts.subnet || (parts.subnet->switches.size() == parts.routers &&
                           parts.subnet->terminals.size() == parts.terminals.size() &&
                           parts.subnet->channels.size() == parts.channels.size()),
         "the addresses do not fit the network");
  try {
    const Topology checked(std::move(parts));
  } catch (const InputError& error) {
    ensure(false, error.what());
  }
}

/// A configuration may ask for any size, so its numbers keep one digit and its dimensions stay few.
void parse_booksim(std::string_view text) {
  parse_network(R"(\bn\s*=\s*[4-9])"_re.replace(R"((\d)\d+)"_re.replace(text, "$1"), "n = 3"), "booksim");
}

const Topology& named_network() {
  static const Topology network({.routers = 3,
                                 .channels = {{0, 1}, {1, 0}, {0, 1}, {1, 0}, {1, 2}, {2, 1}},
                                 .terminals = {{0}, {0}, {1}, {1}, {2}, {2}},
                                 .router_names = {"leaf1", "leaf2", "leaf3"},
                                 .terminal_names = {"node01", "node02", "node05", "node06", "login (7)", "gpu1-0"}});
  return network;
}

void parse_matrix(std::string_view text) {
  Settings settings("", traffic::traffic_file_parameters());
  settings.set("path", file_holding(text));
  if (text.size() % 16 == 1) settings.set("level", "router");
  if (text.size() % 16 == 2) settings.set("ids", "from-1");
  if (text.size() % 16 == 3) settings.set("format", "dense");
  if (text.size() % 16 == 5) settings.set("format", "sparse");
  const traffic::TrafficMatrix matrix = traffic::read_traffic(settings, named_network(), text.size() % 4 == 0);
  const std::uint32_t in_network = matrix.level == traffic::Seat::router ? 3 : 6;
  for (const Rate& rate : matrix.rates) {
    ensure(std::max(rate.source, rate.destination) < (matrix.placed ? in_network : matrix.ranks), "an id is too high");
    ensure(std::isfinite(rate.rate) && rate.rate > 0, "a rate is not positive and finite");
  }
}

void parse_placement(std::string_view text) {
  const auto seats = traffic::place(named_network(), 3, file_holding(text), 1);
  const std::set<std::uint32_t> distinct(seats.begin(), seats.end());
  ensure(distinct.size() == 3 && *distinct.rbegin() < 6, "the ranks lack terminals of their own");
}

void parse_timings(std::string_view text) {
  using namespace selection;
  Timings timings;
  const TimingFile described{file_holding(text), "bcast", "binomial", 8};
  read_timings(text.size() % 4 == 0 ? TimingFile{described.path} : described, timings);
  for (const auto& [method, point] : timings.rows) {
    ensure(method.collective != nullptr && method.algorithm != nullptr, "a timing has no algorithm");
    ensure(point.ranks > 0 && point.bytes >= 0 && point.microseconds > 0 && std::isfinite(point.microseconds),
           "a timing is out of range");
  }
}

/// `family:key=value,...`, with a key of each kind, and the lists of failures that every topology takes.
void parse_spec(std::string_view text) {
  static const std::vector<Parameter> keys =
      std::vector<Parameter>{{"sizes", "AxB", "", "2"},         {"p", "N", "", "1"},          {"local", "X", "", "1"},
                             {"directed", "BOOL", "", "false"}, {"links", "HOW", "", "once"}, {"seed", "N", ""}} +
      topology::failure_parameters();
  static const topology::Catalogue catalogue{
      "topology",
      {{"grid", keys}, {"file", std::vector<Parameter>{{"path", "FILE", ""}} + keys}},
      {{"small", "grid:2x2,p=2", "", ""}}};
  const Settings settings = catalogue.match(text).settings;
  ensure(std::ranges::min(topology::sizes_setting(settings, "sizes")) > 0 && topology::count_setting(settings, "p") > 0,
         "a size is 0");
  const double local = settings.number("local", 0.5, 100);
  ensure(local >= 0.5 && local <= 100, "a number is out of range");
  settings.flag("directed");
  settings.position("links", std::vector<std::string>{"once", "both-ways", "directed"});
  const Topology damaged =
      topology::with_failures(named_network(), settings, topology::seed_setting(settings, "seed", 1));
  ensure(damaged.channels().size() % 2 == 0, "half a link has failed");
}

void parse_path_file(std::string_view text) {
  const Topology& network = named_network();
  for (const routing::PathsInto& into : routing::parse_paths("input", text, network)) {
    for (const auto& [source, paths] : into) {
      for (const ChancePath& path : paths)
        ensure(path.chance >= 0 && network.channels()[path.channels.at(0)].from == source, "a path is broken");
    }
  }
}

/// Two switches of two hosts each. Whatever the text, the tables keep their shape, and only a switch that has one has
/// entries.
void parse_tables(std::string_view text) {
  static const Topology fabric = [] {
    Subnet subnet{.switches = {{0xa00, 1}, {0xb00, 2}}, .channels = {{7, 7}, {8, 8}, {7, 7}, {8, 8}}};
    for (std::uint32_t host = 0; host < 4; ++host)
      subnet.terminals.push_back(
          {{0x101 + 0x100 * host, static_cast<std::uint16_t>(3 + host)}, host / 2, 1 + host % 2});
    return Topology({.routers = 2,
                     .channels = {{0, 1}, {0, 1}, {1, 0}, {1, 0}},
                     .terminals = {{0}, {0}, {1}, {1}},
                     .subnet = std::make_shared<Subnet>(subnet)});
  }();
  const routing::PortTables tables = routing::read_tables(fabric, file_holding(text));
  for (RouterId router = 0; router < fabric.routers(); ++router) {
    const bool is_listed = !tables.sources.at(router).place.empty();
    for (TerminalId host = 0; host < 4; ++host)
      ensure(is_listed || tables.port(router, fabric.parts().subnet->terminals[host].address.lid) ==
                              routing::PortTables::no_port,
             "an entry has no table");
  }
  ensure(tables.warnings.size() < 30, "the warnings have no limit");
}

constexpr Target all_targets[] = {
    {"lists", [](std::string_view text) { parse_network(text, text.size() % 32 == 11 ? "adjacency" : ""); }},
    {"columns", [](std::string_view text) { parse_network(text, "edges"); }},
    {"multiline", [](std::string_view text) { parse_network(text, "multiline"); }},
    {"ns3", [](std::string_view text) { parse_network(text, "ns3"); }},
    {"anynet", [](std::string_view text) { parse_network(text, "anynet"); }},
    {"booksim", parse_booksim},
    {"gml", [](std::string_view text) { parse_network(text, "gml"); }},
    {"ibnetdiscover", [](std::string_view text) { parse_network(text, "ibnetdiscover"); }},
    {"slurm", [](std::string_view text) { parse_network(text, "slurm"); }},
    {"graphml", [](std::string_view text) { parse_network(text, "graphml"); }},
    {"dot", [](std::string_view text) { parse_network(text, "dot"); }},
    {"traffic", parse_matrix},
    {"placement", parse_placement},
    {"paths", parse_path_file},
    {"timings", parse_timings},
    {"spec", parse_spec},
    {"tables", parse_tables},
};

}  // namespace

std::span<const Target> targets() { return all_targets; }

}  // namespace loadline::fuzz
