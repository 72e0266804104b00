#include <fmt/core.h>

#include <algorithm>

#include "analysis/bisection/bisection.hpp"
#include "commands/cost.hpp"
#include "commands/invocation.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "topology/formats/formats.hpp"
#include "topology/measures.hpp"
#include "topology/reach.hpp"
#include "traffic/cut_off.hpp"

namespace loadline::commands {
namespace {

Table capacity_table(const Topology& topology) {
  const std::vector<std::string>& names = topology.parts().link_classes;
  std::vector<std::pair<std::size_t, double>> totals(names.size());
  for (const Channel& channel : topology.channels()) {
    ++totals[channel.link_class].first;
    totals[channel.link_class].second += channel.capacity;
  }
  Table table{"classes",
              "Channels by class",
              {{"class", "class"}, {"channels", "channels"}, {"mean_capacity", "mean capacity"}}};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto [count, capacity] = totals[i];
    if (count > 0) table.rows.push_back({names[i], count, capacity / count});
  }
  return table;
}

void add_size(Report& report, const Topology& topology) {
  const topology::Hardware hardware = topology::count_hardware(topology);
  const bool regular = hardware.least_degree == hardware.most_degree;
  report.field("topology", "topology", topology.parts().name)
      .field("family", "", topology.parts().family)
      .field("routers", "routers", topology.routers())
      .field("terminals", "terminals", topology.terminals().size())
      .field("nics", topology.has_extra_ports() ? "hosts' network ports" : "", hardware.nics)
      .field("nodes", hardware.nodes > 0 ? "nodes" : "", hardware.nodes)
      .field("unit_gbps", topology.parts().gbps ? "capacity 1 is" : "", topology.parts().gbps, "Gb/s")
      .field("links", "links", hardware.links)
      .field("channels", "channels", topology.channels().size())
      .field("min_degree", regular ? "" : "least degree", hardware.least_degree)
      .field("max_degree", regular ? "degree" : "greatest degree", hardware.most_degree)
      .field("radix", "radix", hardware.radix, "ports")
      .field("unused_ports", "unused ports", topology.parts().unused_ports);
}

void add_distances(Report& report, const Topology& topology, const topology::Distances& distances) {
  const std::uint32_t islands = topology::Reach(topology).islands();
  const bool connected = topology.terminals().empty() ? islands <= 1 : traffic::connects_all_hosts(topology);
  const bool exact = distances.sources == topology.routers();
  const auto add = [&](const std::string& prefix, bool known, const std::string& unit) {
    report.field(prefix + "diameter", known ? "diameter" : "", known ? distances.diameter : Cell(), unit)
        .field(prefix + "mean_distance", known ? "mean distance" : "", known ? distances.mean : Cell(), unit);
  };
  report.field("connected", "connected", connected).field("islands", islands <= 1 ? "" : "separate parts", islands);
  add("", connected && distances.sources > 0, islands <= 1 ? "hops" : "hops, within a part");
  if (!connected) add("connected_", distances.sources > 0, "hops, over the connected pairs");
  report.field("distances_exact", "", exact);
  if (exact) return;
  report.note(
      fmt::format("{}Distances come from {} of the {} routers: the diameter is a lower bound, the mean an estimate.",
                  distances.stopped ? "Stopped early. " : "", distances.sources, topology.routers()));
}

void add_bisection(Report& report, const Topology& topology, const analysis::Bisection& found) {
  const auto add = [&](const std::string& key, const char* label, std::optional<double> capacity) {
    const std::optional<double> gbps = topology.parts().gbps;
    report.field(key, label, capacity, "flits per cycle, one way");
    if (gbps) report.field(key + "_gbps", label, capacity ? *capacity * *gbps : Cell(), "Gb/s");
  };
  add("bisection_at_least", "bisection, at least", found.at_least);
  add("bisection_at_most", "bisection, at most", found.at_most);
  if (found.stopped) report.note("Stopped early: the bounds on the bisection hold, but may be far apart.");
}

void add_cost(Report& report, const Topology& topology, const topology::CostModel& model,
              std::optional<double> cut) try {
  topology::require_known(topology, topology::Need::speeds);
  const TopologyParts& parts = topology.parts();
  const topology::Cost cost = model.of(topology);
  add_fields(report, cost_fields(cost, true));
  add_fields(report, cost_for_each(cost, topology.terminals().size(), "terminal", "terminal"));
  if (!cut) return;
  add_fields(report, cost_for_each(cost, *cut * parts.gbps.value_or(1), "bisection",
                                   parts.gbps ? "Gb/s across" : "flit/cycle across"));
} catch (const InputError& error) {
  report.note(fmt::format("The cost is not known: {}.", error.what()));
}

Report run_topology(Invocation& call) {
  const Settings& settings = call.settings;
  call.needs = settings.flag("bisection") ? topology::Need::speeds : topology::Need::shape;
  if (settings.given("format") && !settings.given("out")) {
    refuse(
        "‹format› is for the file that ‹out› names; give that too, or set an input's format as file:path=F,format=...");
  }
  const topology::CostModel prices = topology::cost_model_from(settings);
  const Topology& topology = call.network();
  const auto bisection =
      settings.flag("bisection") ? analysis::find_bisection(topology, call.deadline) : analysis::Bisection();
  std::vector<std::string> losses;
  call.write("out", [&](std::ostream& out) {
    const bool is_nameless = settings.text("out") == "-" && !settings.given("format");
    losses = topology::print_topology(topology, out, settings.text("out"),
                                      is_nameless ? "edges" : settings.optional_text("format"));
  });
  const topology::Distances distances = topology::measure_distances(topology, call.control());
  Report report;
  add_size(report, topology);
  if (settings.given("out")) report.field("out", "written to", settings.text("out"));
  add_distances(report, topology, distances);
  if (settings.flag("bisection")) add_bisection(report, topology, bisection);
  add_cost(report, topology, prices, bisection.at_most);
  return report.table(capacity_table(topology))
      .notes(call.input_notes())
      .notes(losses)
      .stopped_if(distances.stopped || bisection.stopped);
}

}  // namespace

Command topology_command() {
  return {
      .name = "topology",
      .summary = "Describe a network, or write it to a file",
      .operands = {topology_operand()},
      .options = std::vector<Parameter>{output_file({"out", "FILE", "write the network to this file"}),
                                        among(topology::written_topology_formats(),
                                              {"format", "NAME",
                                               "for ‹out›, if not by its extension: " +
                                                   joined(topology::written_topology_formats())}),
                                        {"bisection", "", "bound the capacity between two halves of the terminals"}} +
                 topology::cost_parameters(),
      .body = run_topology,
  };
}

}  // namespace loadline::commands
