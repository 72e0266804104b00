#include <algorithm>
#include <numeric>

#include "analysis/explain/capacity.hpp"
#include "commands/invocation.hpp"
#include "core/error.hpp"
#include "routing/options.hpp"
#include "throughput/names.hpp"

namespace loadline::commands {
namespace {

/// Loads are shown at saturation, where they can be compared with capacities.
Table channel_table(const Topology& topology, const Throughput& result, std::span<const ChannelId> ids) {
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
    const double load = result.loads[id] * result.throughput;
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
  Table table{"classes",
              "Channels at saturation, by class",
              {{"class", "class"},
               {"channels", "channels"},
               {"bottlenecks", "bottlenecks"},
               {"mean_utilisation", "mean use"},
               {"peak_utilisation", "peak use"},
               {"price_share", "share of prices"}}};
  for (std::size_t index = 0; index < totals.size(); ++index) {
    const Totals& own = totals[index];
    if (own.channels == 0) continue;
    table.rows.push_back({topology.parts().link_classes[index], own.channels, own.bottlenecks, own.use / own.channels,
                          own.peak, own.price});
  }
  return table;
}

Report throughput_report(Invocation& call, const analysis::Scenario& scenario, const Throughput& result) {
  const Topology& topology = call.network();
  const ThroughputOptions& options = scenario.options;
  const std::size_t listed = std::min<std::size_t>(result.bottlenecks.size(), 1000);
  Table bottlenecks = channel_table(topology, result, std::span(result.bottlenecks).first(listed));
  bottlenecks.rows_shown = std::min<std::size_t>(listed, 5);
  bottlenecks.title = fmt::format("Bottlenecks of the fabric, dearest first ({} of {})", bottlenecks.rows_shown,
                                  result.bottlenecks.size());
  const std::optional<double> of_capacity = analysis::fraction_of_capacity(topology, result.fabric_throughput);
  Report report;
  report.field("topology", "network", scenario.topology)
      .field("terminals", "terminals", topology.terminals().size())
      .field("traffic", "traffic", scenario.traffic);
  add_answer(report, scenario, result);
  report.field("seed", "", scenario.seed)
      .field("fabric_throughput", "", result.fabric_throughput)
      .field("lower_bound", "fabric, at least", result.fabric_throughput, "(a routing that reaches it was found)")
      .field("upper_bound", "fabric, at most", result.upper_bound, "(proved by channel prices)")
      .field("fraction_of_capacity", of_capacity ? "fraction of capacity" : "", of_capacity)
      .field("status", result.stopped ? "status" : "", result.stopped ? "stopped" : "solved")
      .field("termination", "", name_of(throughput::termination_choices, result.termination))
      .field("iterations", "", result.iterations)
      .field("sampled", "", result.sampled)
      .field("solver", "solver", result.solver)
      .field("mean_hops", "mean hops", result.mean_hops)
      .field("minimal_fraction", "minimal fraction", result.minimal_fraction)
      .field("bottleneck_count", "", result.bottlenecks.size())
      .table(class_table(topology, result))
      .table(std::move(bottlenecks))
      .notes(call.input_notes())
      .notes(result.notes);
  if (result.stopped) report.note("The solve was stopped before the gap closed. The bounds hold.");
  if (!result.fabric_throughput) {
    report.note("No traffic crosses a channel, so only the terminals set a limit.");
  } else if (!routing::algorithm_of(options).is_oblivious()) {
    report.note(options.fewest_hops
                    ? "Hops and loads describe one routing among those with the fewest hops at this throughput."
                    : "Hops and loads describe one routing among many; ‹fewest-hops› picks the shortest.");
  }
  return report;
}

Report run_throughput(Invocation& call) {
  const analysis::Scenario scenario = analysis::scenario_from(call.settings);
  const analysis::Workload& workload = call.workload();
  call.write("write-lp", [&](std::ostream& out) {
    if (!write_lp(out, workload.topology, workload.demand, scenario.options, call.control())) throw Stopped();
  });
  Throughput result = solve_throughput(workload.topology, workload.demand, scenario.options, call.control());
  result.stopped |= call.is_cut_short();
  call.write("loads", [&](std::ostream& out) {
    std::vector<ChannelId> every(workload.topology.channels().size());
    std::iota(every.begin(), every.end(), 0);
    write_csv(out, channel_table(workload.topology, result, every));
  });
  return throughput_report(call, scenario, result).stopped_if(result.stopped);
}

}  // namespace

void add_answer(Report& report, const analysis::Scenario& scenario, const Throughput& result) {
  const bool has_model = scenario.algorithm().has_model();
  report.field("routing", "routing", scenario.options.routing_spec)
      .field("model", has_model ? "model" : "",
             has_model ? Cell(name_of(throughput::model_choices, scenario.options.model)) : Cell())
      .field("throughput", "throughput", result.throughput, "flits per cycle for the busiest sender")
      .field("limited_by", "limited by", name_of(throughput::limit_choices, result.limited_by));
  keep_channels(report, result);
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
                  output_file({"write-lp", "FILE", "write the whole LP as MPS, for any other solver"})},
          run_throughput};
}

}  // namespace loadline::commands
