#include "collective/plan/plan.hpp"

#include "collective/plan/openflow.hpp"
#include "collective/schedule/options.hpp"
#include "commands/collective/commands.hpp"
#include "core/files.hpp"

namespace loadline::commands {
namespace {

using collective::FixedRoutes;
using collective::Plan;

double time_ratio(double slower, double faster) { return faster > 0 ? slower / faster : 1; }

/// Its last row is the bound.
Table routes_table(const Plan& plan, bool replays) {
  Table table{"routes", "Ways to route"};
  const auto add = [&](const FixedRoutes& routes, const Cell& flows) {
    const std::vector<Field> quality{
        {"speedup", "speed over static", time_ratio(plan.routes.front().seconds, routes.seconds)},
        {"max_link_flows", "flows on a link", flows}};
    add_row(table, {{"name", "routes", routes.name}},
            time_fields("", "time", routes.seconds) + quality +
                time_fields("simulated_", replays ? "replay" : "", routes.replay.seconds));
  };
  for (const FixedRoutes& routes : plan.routes) add(routes, routes.max_link_flows);
  add({.name = "bound", .seconds = plan.bound_seconds}, {});
  return table;
}

/// By switch, then number.
Table ports_table(const Topology& topology, const collective::OpenFlowExport& rules) {
  Table table{
      .columns = {{"switch"}, {"switch_name"}, {"port"}, {"terminal"}, {"address"}, {"next_switch"}, {"channel"}}};
  for (TerminalId id = 0; const Terminal& terminal : topology.terminals()) {
    table.rows.push_back({terminal.router,
                          topology.router_name(terminal.router),
                          rules.terminal_ports[id],
                          topology.terminal_name(id),
                          rules.address(id),
                          {},
                          {}});
    ++id;
  }
  for (ChannelId id = 0; const Channel& channel : topology.channels()) {
    table.rows.push_back({channel.from,
                          topology.router_name(channel.from),
                          rules.channel_ports[id],
                          {},
                          {},
                          channel.to,
                          topology.channel_name(id)});
    ++id;
  }
  std::ranges::stable_sort(table.rows, {}, [](const std::vector<Cell>& row) { return row[0].integer(); });
  return table;
}

charts::Figure draw_routes(const Table& routes) {
  std::vector<charts::Bar> bars(routes.rows.size());
  for (std::size_t row = 0; row < bars.size(); ++row)
    bars[row] = {routes.at(row, "name").text(), "", routes.at(row, "microseconds").number()};
  return captioned(charts::draw_bars("Time by way of routing", "Time (us)", bars),
                   "The modelled time of the collective. The bound lets a message split over all paths.");
}

Report run_plan(Invocation& call) {
  const Settings& settings = call.settings;
  collective::PlanOptions options{timing_options_from(settings), settings.given("gap")};
  options.routing.routing = Routing::min;
  const Topology& topology = call.network();
  const collective::Call asked = collective::call_from(settings, topology);
  const collective::Job job = collective::job_from(settings, topology, asked, options.routing.seed);
  std::optional<collective::OpenFlowExport> rules;
  const std::string folder = settings.optional_text("out");
  if (settings.given("out")) {
    rules.emplace(job, settings.text("first-address"));
    call.outputs.add_file("out", folder + "/ports.csv");
    for (RouterId router = 0; router < topology.routers(); ++router)
      call.outputs.add_file("out", collective::flows_file(folder, router));
  }
  const Plan plan = plan_routes(job, asked, options, call.control());

  Report report;
  const FixedRoutes& planned = plan.planned();
  describe_call(plan.call, report.field("topology", "network", topology.parts().name));
  report.field("stopped", "", plan.stopped)
      .field("steps", "steps", plan.steps)
      .field("pairs", "pairs", plan.pairs.size());
  add_fields(report, time_fields("", "planned time", planned.seconds))
      .field("bus_gbps", "bus bandwidth", bus_gbps(plan.call, planned.seconds), "Gb/s")
      .field("max_link_flows", "most flows on a link", planned.max_link_flows)
      .field("bound_seconds", "", plan.bound_seconds)
      .field("reaches_bound", "reaches the bound",
             time_ratio(planned.seconds, plan.bound_seconds) <= 1 + options.routing.gap + 1e-9);
  if (rules) {
    report.field("rules", "OpenFlow rules", rules->write(plan, folder), "in " + folder);
    write_file(folder + "/ports.csv", [&](std::ostream& out) { write_csv(out, ports_table(job.topology, *rules)); });
  }
  report.table(routes_table(plan, options.simulate.has_value()));
  add_step_table(job, planned.step_times, "Each step on the planned routes", report);
  report.note("The bound lets a message split over all paths, so one path for each pair may be unable to reach it.")
      .notes(plan.notes)
      .notes(topology.parts().notes);
  if (plan.stopped) report.note("Stopped early: these are the best routes found by then, and the bound still holds.");
  call.publish(
      "Planned routes on " + topology.parts().name, report,
      [&] { return Figures{draw_routes(report.table_at("routes"))}; },
      {fmt::format("On the planned routes the collective takes {} us, and no routing can take less than {} us.",
                   charts::spoken(report.at("microseconds")),
                   charts::spoken(plan.bound_seconds * microseconds_per_second))});
  return report.stopped_if(plan.stopped);
}

}  // namespace

Command collective_plan_command() {
  return {"collective plan",
          "Give each pair of a collective a path that avoids contention, and export OpenFlow rules",
          {topology_operand()},
          collective::call_parameters("allreduce", "recursive-doubling", "1M") + collective::job_parameters() +
              without(analysis::solver_parameters(), {"model", "solver", "fewest-hops"}) +
              std::vector<Parameter>{output_folder({"out", "DIR", "write each switch's OpenFlow rules, and ports.csv"}),
                                     {"first-address", "IPV4", "terminal 0's address; the others count on", "10.0.0.1"},
                                     report_parameter()} +
              replay_parameters(),
          run_plan};
}

}  // namespace loadline::commands
