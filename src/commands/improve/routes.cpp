#include "analysis/improve/routes.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/worst_case/worst_case.hpp"
#include "commands/improve/improve.hpp"
#include "core/error.hpp"
#include "core/tables/lines.hpp"

namespace loadline::commands {
namespace {

/// Under an LMC every host's first LID is even. Tables that left its other LIDs out would cut off their traffic.
void require_known_lids(const Topology& network) {
  if (!network.parts().subnet) return;
  const auto may_have_more = [](const Subnet::Endpoint& end) { return !end.address.lmc && end.address.lid % 2 == 0; };
  if (std::ranges::all_of(network.parts().subnet->terminals, may_have_more)) {
    refuse("‹out›: {} does not say how many LIDs each host has (the LMC); give the full output of ibnetdiscover",
           network.parts().name);
  }
}

void explain_before(Report& report, const analysis::Scenario& scenario, const analysis::ImprovedRoutes& found) {
  if (found.undelivered > 0) {
    report.note(fmt::format("The given tables do not deliver {}{}; `paths` lists them.",
                            counted(found.undelivered, "pair"), found.loads_before.empty() ? ", so before is 0" : ""));
  }
  const bool is_worse = found.throughput.after < found.throughput.before * (1 - 1e-9);
  if (found.had_credit_loop) {
    report.note(fmt::format("The given routes have a credit loop, so they can deadlock on one virtual lane.{}",
                            is_worse ? " The new ones cannot, and carry less for that reason." : ""));
  } else if (is_worse) {
    report.note(fmt::format("{} carries more, but it needs switches that take several ports to one destination.",
                            scenario.options.routing.spec()));
  }
}

Report run_improve_routes(Invocation& call) {
  const Settings& settings = call.settings;
  const analysis::Scenario scenario = analysis::scenario_from(settings);
  if (analysis::is_worst_case(scenario.traffic))
    refuse("‹traffic=worst-case›: it changes with the routes; give fixed traffic, such as uniform");
  const analysis::Search search = search_of(call);
  std::optional<std::size_t> most_changes;
  if (settings.given("max-changes")) most_changes = settings.integer("max-changes", 0, INT64_MAX);
  if (settings.given("out")) require_known_lids(call.network());
  const Topology& network = call.network();
  const Demand& demand = call.workload().demand;
  const analysis::ImprovedRoutes found =
      analysis::improve_routes(network, demand, scenario.options, most_changes, search);

  const analysis::Audit& audit = found.audit;
  analysis::finish([&] {
    call.write("out",
               [&](std::ostream& out) { routing::write_tables(*found.tables, *found.fabric.parts().subnet, out); });
  });

  Report report =
      improvement_report(scenario, found.throughput, "the best split over all paths, on any number of lanes");
  const double hops = std::reduce(audit.routes.begin(), audit.routes.end());
  report.field("credit_loop", "credit loop", !audit.dependencies.find_cycle().empty(), "(on one virtual lane)")
      .field("credit_loop_before", "", found.had_credit_loop)
      .field("delivered", "delivered", audit.delivered, "pairs, which are all that are connected")
      .field("mean_hops", "mean hops", audit.delivered > 0 ? Cell(hops / static_cast<double>(audit.delivered)) : Cell())
      .field("changes", found.changes ? "entries changed" : "", found.changes);
  if (settings.given("out")) report.field("out", "written to", settings.text("out"));
  explain_before(report, scenario, found);
  if (settings.given("out") && !network.parts().subnet)
    report.note(
        "The tables have the GUIDs, LIDs and ports that `topology` gives this network in an .ibnetdiscover file.");
  publish_improvement(call, report, "The new tables", found.throughput,
                      [&] { return Figures{utilisation_figure(network, found.loads_before, found.loads)}; });
  return report;
}

}  // namespace

Command improve_routes_command() {
  return {"improve routes",
          "Find forwarding tables that carry more and cannot deadlock, and write them for OpenSM",
          {topology_operand()},
          analysis::workload_parameters("static") +
              std::vector<Parameter>{{"max-changes", "N", "change at most this many entries of the given tables"},
                                     effort_parameter(),
                                     output_file({"out", "FILE", "write the tables, for opensm -R file -U FILE"}),
                                     report_parameter()},
          run_improve_routes};
}

}  // namespace loadline::commands
