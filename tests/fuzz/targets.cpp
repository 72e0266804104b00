#include "fuzz/targets.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "collective/selection/timings.hpp"
#include "core/error.hpp"
#include "routing/forwarding/table_reader.hpp"
#include "routing/path_file.hpp"
#include "topology/building.hpp"
#include "topology/catalogue.hpp"
#include "topology/failures.hpp"
#include "topology/families/grid.hpp"
#include "topology/formats/assemble.hpp"
#include "topology/formats/readers.hpp"
#include "topology/formats/structure.hpp"
#include "traffic/formats/readers.hpp"
#include "traffic/placement.hpp"

namespace loadline::fuzz {
namespace {

/// The text's length picks the user's options, so that a corpus is made of plain files.
topology::ReadOptions options_for(std::string_view text) {
  topology::ReadOptions options{.path = "input"};
  const std::size_t choice = text.size() % 32;
  if (choice < std::size(topology::listings)) options.links = topology::listings[choice].value;
  if (choice == 3 || choice == 4) options.header = choice == 3;
  if (choice == 5 || choice == 6) options.parallel = choice == 5;
  if (choice == 7) options.hosts = "leaves";
  if (choice == 8) options.hosts = "h";
  if (choice == 9) options.capacity = "weight";
  if (choice == 10) options.terminals_each = 2;
  if (choice == 12) options.columns = "2+3";
  if (choice == 13) options.columns = "source+target";
  if (choice == 14 || choice == 15) options.ports = choice == 14;
  if (choice == 16) options.host_cables = topology::HostCables::forward;
  if (choice == 18) options.host_cables = topology::HostCables::ports;
  if (choice == 19) options.cycle_nanoseconds = 2;
  if (choice == 20) options.latency = "latency";
  if (choice == 21) options.terminal_routers = 2;
  if (choice == 22 || choice == 23) options.exact_names = choice == 22;
  if (choice == 24) options.rate = "10Gbps";
  if (choice == 17) options.capacity = "3";
  // No file is opened: an Include gets two switches, or the including text again.
  options.open_named = [text](const std::string& name, const std::string& /*from*/) {
    const std::string_view leaves = "SwitchName=s0 Nodes=a\nSwitchName=s1 Nodes=b\n";
    return topology::TextFile{name, std::string(name.ends_with(".conf") ? leaves : text)};
  };
  return options;
}

/// A parser that accepts a text must give a sound network: `Topology` refusing it would be our fault, not the file's.
template <void (*read)(std::string_view, topology::Drawing&)>
void parse_network(std::string_view text) {
  topology::Drawing drawing(options_for(text));
  read(text, drawing);
  TopologyParts parts = topology::assemble(drawing);
  topology::restore_structure(drawing.structure, parts);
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

/// Also covers the recognition of every format, and the table reader.
void read_list(std::string_view text, topology::Drawing& drawing) {
  const bool is_adjacency =
      topology::recognise_format(text, drawing.options) == topology::read_adjacency_list || text.size() % 32 == 11;
  (is_adjacency ? topology::read_adjacency_list : topology::read_edge_list)(text, drawing);
}

void parse_booksim(std::string_view text) {
  const topology::BookSimNetwork network = topology::read_booksim_config(text, "input");
  ensure(network.spec.empty() != network.anynet_path.empty(), "a configuration must name one network");
  // A flattened butterfly's terminals must stay on its routers.
  if (network.spec != "hyperx:2x2,p=4") return;
  TopologyParts parts = topology::build_grid("hyperx", {Grid::Kind::hyperx, {2, 2}}, 4);
  network.adjust(parts);
  ensure(std::ranges::max(parts.terminals, {}, &Terminal::router).router < parts.routers, "a terminal has no router");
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
  settings.set("path", "input");
  if (text.size() % 16 == 1) settings.set("level", "router");
  if (text.size() % 16 == 2) settings.set("ids", "from-1");
  if (text.size() % 16 == 3) settings.set("format", "dense");
  if (text.size() % 16 == 5) settings.set("format", "sparse");
  const traffic::TrafficMatrix matrix = traffic::parse_traffic(text, settings, named_network(), text.size() % 4 == 0);
  const std::uint32_t in_network = matrix.level == traffic::TrafficMatrix::Level::router ? 3 : 6;
  for (const Rate& rate : matrix.rates) {
    ensure(std::max(rate.source, rate.destination) < (matrix.placed ? in_network : matrix.size), "an id is too high");
    ensure(std::isfinite(rate.rate) && rate.rate > 0, "a rate is not positive and finite");
  }
}

/// The path of a file in memory that now holds `text`, for the readers that open their own.
std::string file_holding(std::string_view text) {
  static const int file = memfd_create("input", 0);
  ensure(ftruncate(file, 0) == 0 && pwrite(file, text.data(), text.size(), 0) == std::ssize(text), "no file in memory");
  return fmt::format("/proc/self/fd/{}", file);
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
  settings.choice("links", topology::listings);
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
  routing::TableReader reader(fabric);
  const bool has_table = reader.read("input", text);
  const routing::PortTables tables = std::move(reader).finish();
  for (RouterId router = 0; router < fabric.routers(); ++router) {
    const bool is_listed = !tables.sources.at(router).place.empty();
    ensure(has_table || !is_listed, "a table came from nowhere");
    for (TerminalId host = 0; host < 4; ++host)
      ensure(is_listed || tables.port(router, fabric.parts().subnet->terminals[host].address.lid) ==
                              routing::PortTables::no_port,
             "an entry has no table");
  }
  ensure(tables.warnings.size() < 30, "the warnings have no limit");
}

constexpr Target all_targets[] = {
    {"lists", parse_network<read_list>},
    {"columns", parse_network<topology::read_edge_list>},
    {"multiline", parse_network<topology::read_multiline_list>},
    {"ns3", parse_network<topology::read_ns3>},
    {"anynet", parse_network<topology::read_anynet>},
    {"booksim", parse_booksim},
    {"gml", parse_network<topology::read_gml>},
    {"ibnetdiscover", parse_network<topology::read_ibnetdiscover>},
    {"slurm", parse_network<topology::read_slurm>},
    {"graphml", parse_network<topology::read_graphml>},
    {"dot", parse_network<topology::read_dot>},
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
