#include <fmt/compile.h>
#include <fmt/format.h>

#include <ostream>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "throughput/forwarded.hpp"
#include "throughput/problem.hpp"
#include "topology/unknowns.hpp"
#include "traffic/ports.hpp"

namespace loadline::throughput {
namespace {

constexpr double most_written_entries = 1e8;

void require_writable(double entries) {
  if (entries > most_written_entries) {
    refuse("the whole LP has about {:.2g} entries, past the limit of {:.0g}; use a smaller network or a coarser model",
           entries, most_written_entries);
  }
}

/// One group's columns, including those that a solve would generate only as needed.
std::vector<BundleShare> every_column(const FlowProgram& program, std::size_t group, const routing::Paths& paths,
                                      Model model) {
  std::vector<BundleShare> found;
  const auto add_paths = [&](const std::vector<routing::ChancePath>& listed, PathKind kind) {
    for (const routing::ChancePath& path : listed) {
      lp::Column column;
      for (const ChannelId channel : path.channels) column.push_back({channel, 1});
      found.push_back(describe({kind, true, static_cast<std::uint16_t>(column.size())}, column, 0));
    }
  };
  if (program.generates()) {
    const Flow& flow = program.flows()[group];
    std::vector<routing::ChancePath> listed;
    paths.minimal().list(flow.source, flow.destination, listed);
    add_paths(listed, PathKind::minimal);
    if (bundling_of(paths, model).detours == Bundling::Grain::each_path) {
      list_detours(paths, flow, listed);
      add_paths(listed, PathKind::valiant);
    }
  }
  std::size_t index = program.first()[group];
  for (const lp::Column& column : program.expand(group)) {
    const Bundle& bundle = program.bundles()[index++];
    if (!program.generates() || !bundle.is_path) found.push_back(describe(bundle, column, 0));
  }
  return found;
}

/// Writes free-format MPS with the rows `obj`, `c0 ..` for the channels and `f0 ..` for the flows.
class MpsWriter {
 public:
  MpsWriter(std::ostream& out, const Topology& topology, std::size_t flow_rows) : out_(out), topology_(topology) {
    out << "NAME loadline FREE\nROWS\n N obj\n";
    for (std::size_t row = 0; row < topology.channels().size(); ++row) out << " L c" << row << '\n';
    for (std::size_t row = 0; row < flow_rows; ++row) out << " G f" << row << '\n';
    out << "COLUMNS\n factor obj -1\n";
  }

  void demand(std::size_t flow_row, double rate) { out_ << fmt::format(" factor f{} {}\n", flow_row, -rate); }
  void next_column() { ++column_; }
  void entry(char kind, std::size_t row, double value) {
    char line[96];
    out_.write(line, fmt::format_to(line, FMT_COMPILE(" x{} {}{} {}\n"), column_, kind, row, value) - line);
  }
  void finish() {
    out_ << "RHS\n";
    for (std::size_t row = 0; row < topology_.channels().size(); ++row) {
      out_ << fmt::format(" rhs c{} {}\n", row, topology_.channels()[row].capacity);
    }
    out_ << "ENDATA\n";
  }

 private:
  std::ostream& out_;
  const Topology& topology_;
  std::size_t column_ = 0;
};

/// All paths cannot be listed, so `optimal` has a column for each destination and channel, and a row for each
/// destination and router: what leaves the router, less what enters, covers what it sends.
bool write_arc_form(std::ostream& out, const Topology& topology, std::span<const Flow> flows,
                    const Deadline& deadline) {
  std::vector<RouterId> destinations;
  for (const Flow& flow : flows) {
    if (destinations.empty() || destinations.back() != flow.destination) destinations.push_back(flow.destination);
  }
  require_writable(3.0 * destinations.size() * topology.channels().size());
  const std::size_t routers = topology.routers();
  MpsWriter writer(out, topology, destinations.size() * routers);
  for (std::size_t index = 0; const Flow& flow : flows) {
    if (destinations[index] != flow.destination) ++index;
    writer.demand(index * routers + flow.source, flow.rate);
  }
  for (std::size_t index = 0; index < destinations.size() && out; ++index) {
    if (deadline.should_stop()) return false;
    for (ChannelId id = 0; id < topology.channels().size(); ++id) {
      const Channel& channel = topology.channels()[id];
      if (channel.from == destinations[index]) continue;
      writer.next_column();
      writer.entry('c', id, 1);
      writer.entry('f', index * routers + channel.from, 1);
      if (channel.to != destinations[index]) writer.entry('f', index * routers + channel.to, -1);
    }
  }
  writer.finish();
  return true;
}

}  // namespace

std::vector<BundleShare> list_bundles(const routing::Paths& paths, const Flow& flow, Model model) {
  const auto program = make_program(paths, {flow}, model);
  std::vector<BundleShare> found;
  for (std::size_t group = 0; group < program->groups(); ++group) {
    for (BundleShare& bundle : every_column(*program, group, paths, model)) found.push_back(std::move(bundle));
  }
  return found;
}

}  // namespace loadline::throughput

namespace loadline {

bool write_lp(std::ostream& out, const Topology& topology, const Demand& demand, const ThroughputOptions& options,
              const RunControl& control) {
  const Deadline deadline(control);
  topology::require_known(topology, topology::Need::speeds);
  const traffic::PortTraffic ports = traffic::on_ports(topology, demand);
  const throughput::Problem problem = throughput::make_problem(ports.topology, ports.demand, options);
  throughput::require_writable(4.0 * static_cast<double>(problem.traffic.flow_bound()));
  std::vector<Flow> flows = problem.traffic.flows();
  if (flows.empty()) refuse("no traffic crosses a channel, so there is no LP to write; use another pattern");
  if (problem.paths.algorithm().chooser == routing::Chooser::cheapest_path)
    return throughput::write_arc_form(out, topology, flows, deadline);
  const auto program =
      problem.paths.forwarding()
          ? throughput::forwarded_program({*problem.paths.forwarding(), ports.demand}, std::move(flows))
          : throughput::make_program(problem.paths, std::move(flows), options.model, options.gap);
  const auto size_of = [&](std::size_t group) {
    double entries = 0;
    for (const BundleShare& bundle : throughput::every_column(*program, group, problem.paths, options.model))
      entries += bundle.crossings.size();
    return entries;
  };
  const std::size_t groups = program->groups();
  throughput::require_writable((size_of(0) + size_of(groups / 3) + size_of(groups / 2) + size_of(groups - 1)) / 4 *
                               groups);

  throughput::MpsWriter writer(out, topology, groups);
  for (std::size_t group = 0; group < groups; ++group) writer.demand(group, program->rates()[group]);
  for (std::size_t group = 0; group < groups && out; ++group) {
    if (deadline.should_stop()) return false;
    for (const BundleShare& bundle : throughput::every_column(*program, group, problem.paths, options.model)) {
      writer.next_column();
      for (const Crossing& crossing : bundle.crossings) writer.entry('c', crossing.channel, crossing.times);
      writer.entry('f', group, 1);
    }
  }
  writer.finish();
  return true;
}

}  // namespace loadline
