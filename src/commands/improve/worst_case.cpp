#include "analysis/worst_case/worst_case.hpp"

#include <algorithm>

#include "analysis/improve/oblivious.hpp"
#include "commands/improve/improve.hpp"
#include "core/error.hpp"
#include "routing/path_file.hpp"
#include "traffic/specs.hpp"

namespace loadline::commands {
namespace {

void require_routable(const Invocation& call, const Topology& network, const analysis::Hosts& hosts) {
  const std::string& name = network.parts().name;
  if (network.has_extra_ports())
    refuse("{}: its hosts have several ports; give one plane or rail of it, or for a file the key hosts=ports", name);
  if (hosts.size() < 2) refuse("{}: no two routers with terminals are connected, so there is nothing to route", name);
  if (const std::size_t lost = network.terminals().size() - hosts.terminals;
      lost > 0 && !traffic::drops_cut_off(call.settings))
    refuse("{}: {} terminals are cut off from the others; give ‹cut-off=drop› to leave them out", name, lost);
}

/// The built-in oblivious routings that apply, as far as the deadline allows.
Table built_in_routings(const Topology& network, const analysis::Hosts& hosts, const Deadline& deadline) {
  Table table{"routings",
              "The built-in oblivious routings",
              {{"routing", "routing"}, {"stretch", "stretch"}, {"fabric_throughput", "worst case"}}};
  std::vector<Rate> rates;
  for (std::size_t from = 0; from < hosts.size(); ++from) {
    for (std::size_t to = 0; to < hosts.size(); ++to) {
      rates.push_back({hosts.slots.on(hosts.routers[from])[0], hosts.slots.on(hosts.routers[to])[0],
                       1.0 * hosts.counts[from] * hosts.counts[to]});
    }
  }
  const Demand uniform(network.terminals().size(), std::move(rates));
  const auto solved = [&](const Demand& demand, const ThroughputOptions& options) {
    return solve_throughput(network, demand, options, deadline.remaining());
  };
  const double least_hops = solved(uniform, {.routing = Routing::min, .minimal = MinimalSet::shortest}).mean_hops;
  for (const routing::Definition& definition : routing::definitions()) {
    if (!definition.is_textbook) continue;
    const ThroughputOptions options{.routing = definition.name, .fabric_only = true};
    if (!options.routing.algorithm().is_oblivious() || !options.routing.algorithm().applies_to(network)) continue;
    const Demand worst =
        analysis::worst_case_traffic(network, "worst-case:cut-off=drop", options, deadline.remaining());
    std::vector<Cell> row = {definition.name, solved(uniform, options).mean_hops / least_hops,
                             solved(worst, options).throughput};
    if (deadline.should_stop()) break;
    table.rows.push_back(std::move(row));
  }
  return table;
}

charts::Figure trade_off_figure(const Table& curve, const Table& routings) {
  charts::Plot plot{"The worst case against the length of paths",
                    {.label = "Stretch (mean hops over those of shortest paths)", .from_zero = false},
                    {"Worst-case throughput (flits per cycle)"},
                    {{"best oblivious routing"}}};
  for (const std::vector<Cell>& row : curve.rows) plot.series[0].points.push_back({row[1].number(), row[2].number()});
  for (const std::vector<Cell>& row : routings.rows)
    plot.series.push_back({row[0].text(), {{row[1].number(), row[2].number()}}, charts::Series::Style::dots});
  return charts::draw_plot(plot);
}

Report run_improve_worst_case(Invocation& call) {
  const Settings& settings = call.settings;
  const Topology& network = call.network();
  const analysis::Hosts hosts(network);
  require_routable(call, network, hosts);
  std::vector<double> limits;
  for (const Settings& one : settings.given("stretch") ? settings.each("stretch") : std::vector<Settings>())
    limits.push_back(one.number("stretch"));
  if (limits.empty()) limits = {HUGE_VAL};
  std::ranges::sort(limits);

  analysis::ObliviousLp lp(network, hosts);
  analysis::BestOblivious best;
  Table curve{"curve",
              limits.size() > 1 ? "The best oblivious routing at each stretch" : "",
              {{"stretch_limit", "at most"},
               {"stretch", "stretch"},
               {"fabric_throughput", "worst case"},
               {"upper_bound", "upper bound"}}};
  for (std::size_t at = 0; at < limits.size() && !best.stopped; ++at) {
    best = analysis::best_oblivious(lp, best.routing, limits[at], settings.number("gap"), call.deadline);
    curve.rows.push_back(
        {finite_cell(limits[at]), best.routing.stretch, best.routing.throughput, finite_cell(best.upper_bound)});
  }
  analysis::finish([&] {
    call.write("out", [&](std::ostream& out) {
      if (best.routing.all_paths > routing::most_file_paths) {
        refuse("‹out›: the routing has {} paths, past a file's limit of {:.0e}; leave ‹out› out, or lower ‹stretch›",
               best.routing.all_paths, routing::most_file_paths);
      }
      routing::write_path_file(out, network, std::size_t{hosts.size()} * hosts.size(), [&](std::size_t pair) {
        const std::uint32_t from = pair / hosts.size(), to = pair % hosts.size();
        return from == to ? std::vector<ChancePath>() : lp.paths(best.routing, from, to);
      });
    });
  });
  Table routings;
  run_until_stopped(call.deadline, [&] { routings = built_in_routings(network, hosts, call.deadline); });

  const bool stopped = call.deadline.should_stop();
  Report report;
  report.field("topology", "network", settings.text("topology"))
      .field("fabric_throughput", "worst case", best.routing.throughput,
             "(the fabric's throughput, in flits per cycle)");
  add_gbps(report, network, best.routing.throughput);
  report.field("upper_bound", "upper bound", finite_cell(best.upper_bound), "(proved by dual prices)")
      .field("stretch", "stretch", best.routing.stretch,
             "(mean hops under uniform traffic, over those of shortest paths)")
      .field("stopped", "", stopped);
  if (settings.given("out")) report.field("out", "written to", settings.text("out"));
  report.table(curve).table(routings).notes(call.input_notes());
  if (best.stopped)
    report.note("The solve was stopped early. The routing carries at least this, and may not be the best.");
  call.publish(
      "The best oblivious routing for " + settings.text("topology"), report,
      [&] { return Figures{trade_off_figure(curve, routings)}; },
      {fmt::format("The best oblivious routing {}carries {:.3g} under its worst permutation, at a stretch of {:.3g}.",
                   best.stopped ? "found before the stop " : "", best.routing.throughput, best.routing.stretch)});
  return report.stopped_if(stopped);
}

}  // namespace

Command improve_worst_case_command() {
  return {
      "improve worst-case",
      "Find the oblivious routing whose worst permutation is best",
      {topology_operand()},
      {real_number(1, 1e6,
                   {"stretch", "S...", "the most mean hops, over those of shortest paths; a list gives a curve"}),
       real_number(0, 10, {"gap", "G", "stop once the throughput and the stretch are this near their bounds", "0.001"}),
       among({"refuse", "drop"}, {"cut-off", "HOW", "refuse terminals that are cut off, or drop them", "refuse"}),
       output_file({"out", "FILE", "write the routing as a file of weighted paths"}), report_parameter()},
      run_improve_worst_case};
}

}  // namespace loadline::commands
