#include <algorithm>
#include <numeric>

#include "analysis/explain/capacity.hpp"
#include "commands/invocation.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "lp/certificate.hpp"
#include "routing/path_file.hpp"
#include "routing/paths.hpp"
#include "study/quantities.hpp"
#include "throughput/problem.hpp"

namespace loadline::commands {
namespace {

/// Shows the loads when the busiest sender offers `offered`.
Table channel_table(const Topology& topology, const Throughput& result, std::span<const ChannelId> ids,
                    double offered) {
  Table table{.key = "bottlenecks",
              .columns = {{"id"},
                          {"channel", "channel"},
                          {"from"},
                          {"to"},
                          {"class", "class"},
                          {"capacity", "capacity"},
                          {"load", "load"},
                          {"utilisation"},
                          {"price", "price"}}};
  for (const ChannelId id : ids) {
    const Channel& channel = topology.channels()[id];
    const double load = result.loads[id] * offered;
    table.rows.push_back({id, topology.channel_name(id), topology.router_name(channel.from),
                          topology.router_name(channel.to), topology.parts().link_classes[channel.link_class],
                          channel.capacity, load, load / channel.capacity, result.prices[id]});
  }
  return table;
}

Table class_table(const Topology& topology, const Throughput& result) {
  struct Totals {
    std::size_t channels = 0, bottlenecks = 0;
    double use = 0, peak = 0, price = 0;
  };
  std::vector<Totals> totals(topology.parts().link_classes.size());
  for (ChannelId id = 0; id < topology.channels().size(); ++id) {
    const Channel& channel = topology.channels()[id];
    const double use = result.loads[id] * result.throughput / channel.capacity;
    Totals& own = totals[channel.link_class];
    ++own.channels;
    own.use += use;
    own.peak = std::max(own.peak, use);
    own.price += result.prices[id] * channel.capacity;
  }
  for (const ChannelId id : result.bottlenecks) ++totals[topology.channels()[id].link_class].bottlenecks;
  Table table{"classes", "Channels at saturation, by class"};
  for (std::size_t index = 0; index < totals.size(); ++index) {
    const Totals& own = totals[index];
    if (own.channels == 0) continue;
    add_row(table, {{"class", "class", topology.parts().link_classes[index]},
                    {"channels", "channels", own.channels},
                    {"bottlenecks", "bottlenecks", own.bottlenecks},
                    {"mean_utilisation", "mean use", own.use / own.channels},
                    {"peak_utilisation", "peak use", own.peak},
                    {"price_share", "share of prices", own.price}});
  }
  return table;
}

Report throughput_report(Invocation& call, const analysis::Scenario& scenario, const Throughput& result) {
  const Topology& topology = call.network();
  const ThroughputOptions& options = scenario.options;
  const std::size_t listed = std::min<std::size_t>(result.bottlenecks.size(), 1000);
  const bool is_fabric_limit = result.limited_by == Limit::fabric;
  const double full_at = is_fabric_limit
                             ? result.throughput
                             : 1 / lp::max_utilisation_of(result.loads, throughput::capacities_of(topology));
  Table bottlenecks = channel_table(topology, result, std::span(result.bottlenecks).first(listed), full_at);
  bottlenecks.title = is_fabric_limit
                          ? "Bottlenecks of the fabric, highest price first"
                          : fmt::format("With faster terminals, these channels would be full at {:.4g}", full_at);
  bottlenecks.rows_shown = 5;
  bottlenecks.rows_dropped = result.bottlenecks.size() - listed;
  const std::optional<double> of_capacity = analysis::fraction_of_capacity(topology, result.fabric_throughput);
  const std::string of_model =
      scenario.algorithm().has_model() ? ", in model " + name_of(throughput::model_choices, options.model) : "";
  Report report;
  report.field("topology", "network", scenario.topology)
      .field("terminals", "terminals", topology.terminals().size())
      .field("traffic", "traffic", scenario.traffic);
  add_answer(report, topology, scenario, result);
  namespace solved = quantities::lp;
  Field upper_bound = solved::upper_bound(result);
  upper_bound.unit =
      (result.sampled ? "(estimated from a sample of the paths" : "(proved by channel prices") + of_model + ")";
  add_fields(report.field("seed", "", scenario.seed), {solved::fabric_throughput(result)})
      .field("lower_bound", "fabric, at least", result.fabric_throughput,
             (result.sampled ? "(reached on a sample of the paths" : "(a routing that reaches it was found") +
                 of_model + ")");
  add_fields(report, {upper_bound})
      .field("fraction_of_capacity", of_capacity ? "fraction of capacity" : "", of_capacity);
  add_status(report, result.stopped)
      .field("termination", "", name_of(throughput::termination_choices, result.termination))
      .field("iterations", "", result.iterations)
      .field("sampling_error", result.sampled ? "sampling error" : "", result.sampling_error);
  add_fields(report, {solved::sampled(result), solved::solver(result), solved::mean_hops(result),
                      solved::minimal_fraction(result)})
      .field("bottleneck_count", "", result.bottlenecks.size())
      .table(class_table(topology, result))
      .table(std::move(bottlenecks))
      .notes(call.input_notes())
      .notes(result.notes);
  if (result.fabric_throughput) note_model(report, scenario);
  if (result.stopped) report.note("The solve was stopped before the gap closed. The bounds hold.");
  if (!result.fabric_throughput) {
    report.note("No traffic crosses a channel, so only the terminals set a limit.");
  } else if (!options.routing.algorithm().is_oblivious()) {
    report.note(options.fewest_hops
                    ? "Hops and loads describe one routing among those with the fewest hops at this throughput."
                    : "Hops and loads describe one routing among many; ‹fewest-hops› picks the shortest.");
  }
  return report;
}

/// Refuses before the solve what is sure to be too much. An adaptive routing may leave most of its paths unused.
void require_few_paths(const analysis::Workload& workload, const analysis::Scenario& scenario) {
  const auto [paths, traffic] = throughput::make_problem(workload.topology, workload.demand, scenario.options);
  const routing::Algorithm& algorithm = paths.algorithm();
  const bool takes_all =
      algorithm.is_oblivious() ? !paths.forwarding() : algorithm.has_model() && scenario.options.model >= Model::m3;
  const routing::PathSet& set = paths.set(paths.drawn_side());
  const RouterId routers = workload.topology.routers();
  const RouterId stride = routers / 64 + 1;
  double count = 0;
  std::vector<Flow> flows;
  for (RouterId destination = 0; destination < routers; destination += stride) {
    traffic.flows_into(destination, flows);
    if (flows.empty()) continue;
    const double each = takes_all ? std::max(1.0, set.count(flows[flows.size() / 2].source, destination)) : 1;
    count += each * stride * static_cast<double>(flows.size());
  }
  routing::require_writable_paths(count);
}

Report run_throughput(Invocation& call) {
  analysis::Scenario scenario = analysis::scenario_from(call.settings);
  const analysis::Workload& workload = call.workload();
  scenario.options.keep_splits = call.settings.given("write-paths");
  if (scenario.options.keep_splits) require_few_paths(workload, scenario);
  call.write("write-lp", [&](std::ostream& out) {
    if (!write_lp(out, workload.topology, workload.demand, scenario.options, call.control())) throw Stopped();
  });
  Throughput result = solve_throughput(workload.topology, workload.demand, scenario.options, call.control());
  result.stopped |= call.is_cut_short();
  call.write("write-paths", [&](std::ostream& out) {
    if (!result.splits && result.stopped) throw Stopped();
    if (!result.splits) refuse("‹write-paths›: no traffic crosses a channel, so there is no path; use another pattern");
    write_paths(out, workload.topology, *result.splits);
  });
  call.write("loads", [&](std::ostream& out) {
    std::vector<ChannelId> every(workload.topology.channels().size());
    std::iota(every.begin(), every.end(), 0);
    write_csv(out, channel_table(workload.topology, result, every, result.throughput));
  });
  return throughput_report(call, scenario, result);
}

}  // namespace

void add_paths_and_model(Report& report, const Topology& topology, const analysis::Scenario& scenario) {
  const routing::Algorithm solved = scenario.options.routing.for_lp().algorithm();
  const MinimalSet& asked = scenario.options.minimal;
  const bool has_set = !solved.forwarding && solved.chooser != routing::Chooser::cheapest_path;
  report
      .field("minimal", has_set && asked != MinimalSet::automatic ? "minimal paths" : "",
             has_set ? Cell(routing::resolved(asked, topology, scenario.options.routing).spec()) : Cell())
      .field("model", solved.has_model() ? "model" : "",
             solved.has_model() ? Cell(name_of(throughput::model_choices, scenario.options.model)) : Cell());
}

std::string routing_text(const analysis::Scenario& scenario) {
  const routing::Algorithm& algorithm = scenario.algorithm();
  std::vector<std::string> details;
  if (scenario.options.minimal != MinimalSet::automatic)
    details.push_back("minimal " + charts::shortened(scenario.options.minimal.spec()));
  if (algorithm.has_model()) details.push_back("model " + name_of(throughput::model_choices, scenario.options.model));
  return algorithm.spec + " routing" + (details.empty() ? "" : " (" + joined(details) + ")");
}

void add_answer(Report& report, const Topology& topology, const analysis::Scenario& scenario,
                const Throughput& result) {
  add_paths_and_model(report.field("routing", "routing", scenario.options.routing.spec()), topology, scenario);
  add_fields(report, {quantities::lp::throughput(result)});
  add_gbps(report, topology, result.throughput);
  add_fields(report, {quantities::lp::limited_by(result)});
  keep_channels(report, result);
}

void note_model(Report& report, const analysis::Scenario& scenario) {
  if (!scenario.algorithm().has_model()) return;
  const Model model = scenario.options.model;
  const std::string name = name_of(throughput::model_choices, model);
  if (model == Model::draw) {
    report.note("These bounds are of model draw, the best that a router can do with the candidates that it draws.");
  } else {
    report.note(
        fmt::format("These bounds are of model {}, not of a router: a real UGAL router {}. ‹model=draw› describes one.",
                    name, model == Model::m0 ? "carries less" : "may carry more or less"));
  }
}

void note_fewest_hops(Report& report, const analysis::Scenario& scenario) {
  const routing::Algorithm& algorithm = scenario.algorithm();
  if (algorithm.is_oblivious()) return;
  report.note(std::string("This shows the optimum with the fewest hops.") +
              (algorithm.has_model()
                   ? " A UGAL router can split the traffic very differently: `simulate` measures its split."
                   : ""));
}

void keep_channels(Report& report, const Throughput& result) {
  report.loads = result.loads;
  for (double& load : report.loads) load *= result.throughput;
  report.prices = result.prices;
}

Command throughput_command() {
  return {"throughput",
          "Find the load at which a network saturates, with proved bounds",
          {topology_operand()},
          analysis::workload_parameters() + analysis::solver_parameters() +
              std::vector<Parameter>{
                  output_file({"loads", "FILE", "write each channel's load at saturation and its price, as CSV"}),
                  output_file({"write-lp", "FILE", "write the whole LP as MPS, for any other solver"}),
                  output_file({"write-paths", "FILE",
                               "write the routing that was found as weighted paths, which ‹minimal› reads"})},
          run_throughput};
}

}  // namespace loadline::commands
