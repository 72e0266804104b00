#include "analysis/improve/placement.hpp"

#include <map>
#include <ostream>

#include "commands/improve/improve.hpp"
#include "core/error.hpp"

namespace loadline::commands {
namespace {

enum class PlacementForm { list, rankfile, slurm };

constexpr Choice<PlacementForm> placement_forms[] = {
    {"list", PlacementForm::list, "a terminal on each line, for ‹placement›"},
    {"rankfile", PlacementForm::rankfile, "for Open MPI's mpirun --rankfile"},
    {"slurm", PlacementForm::slurm, "for SLURM_HOSTFILE and srun --distribution=arbitrary"},
};

/// "node7" for the terminals "node7 HCA-1" and "node7/1".
std::string machine_of(const Topology& network, TerminalId terminal) {
  const std::string name = network.terminal_name(terminal);
  return name.substr(0, name.find_first_of(" /"));
}

void write_placement(const Topology& network, std::span<const TerminalId> hosts, PlacementForm form,
                     std::ostream& out) {
  // A machine's terminals take its slots in the order of their numbers, whichever of them the job uses.
  std::map<std::string, std::uint32_t> slots_taken;
  std::vector<std::uint32_t> slots;
  for (TerminalId id = 0; id < network.terminals().size(); ++id)
    slots.push_back(slots_taken[machine_of(network, id)]++);
  for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
    const TerminalId host = hosts[rank];
    if (form == PlacementForm::rankfile) {
      out << fmt::format("rank {}={} slot={}\n", rank, machine_of(network, host), slots[host]);
    } else {
      out << (form == PlacementForm::list ? network.terminal_name(host) : machine_of(network, host)) << '\n';
    }
  }
}

Report run_improve_placement(Invocation& call) {
  const Settings& settings = call.settings;
  analysis::Scenario scenario = analysis::scenario_from(settings);
  if (settings.given("hosts")) scenario.placement = settings.as<Placement>("hosts");
  const analysis::Search search = search_of(call);
  const PlacementForm form = settings.choice("format", placement_forms);
  const Topology& network = call.network();
  if (settings.given("format") && !settings.given("out"))
    refuse("‹format› is for the file that ‹out› names; give that too");
  if (form != PlacementForm::list && network.parts().terminal_names.empty()) {
    refuse("‹format={}›: {} does not name its hosts; give a dump or a file that does, or use ‹format=list›",
           settings.text("format"), scenario.topology);
  }
  const analysis::ImprovedPlacement found = analysis::improve_placement(network, scenario, search);
  call.write("out", [&](std::ostream& out) { write_placement(network, found.hosts, form, out); });

  Report report = improvement_report(scenario, found.throughput);
  report.field("ranks", "ranks", found.hosts.size())
      .field("hosts", "hosts on offer", found.offered_hosts)
      .field("moved", "ranks moved", found.moved);
  if (settings.given("out")) report.field("out", "written to", settings.text("out"));
  Table table{"placement", "", {{"rank"}, {"terminal"}, {"name"}}};
  for (const TerminalId host : found.hosts)
    table.rows.push_back({table.rows.size(), host, network.terminal_name(host)});
  report.table(std::move(table));
  if (found.moved == 0) report.note("No better placement was found, so the ranks keep the order of the hosts.");
  if (!scenario.algorithm().has_lp()) {
    report.note(fmt::format("Only the simulator has {}, so the throughputs are those of {}.",
                            scenario.options.routing.spec(), scenario.options.routing.for_lp().spec()));
  }
  publish_improvement(call, report, "The new places of the ranks", found.throughput,
                      [&] { return Figures{utilisation_figure(network, found.before.loads, found.after.loads)}; });
  return report;
}

}  // namespace

Command improve_placement_command() {
  return {"improve placement",
          "Choose a host for each rank of a job, so that the fabric carries more",
          {topology_operand()},
          without(analysis::workload_parameters() + analysis::solver_parameters(), {"placement", "fewest-hops"}) +
              std::vector<Parameter>{
                  {"hosts", "LIST", "the hosts to choose from: a file, or ranges such as node[01-16]; by default all"},
                  effort_parameter(),
                  output_file({"out", "FILE", "write the placement"}),
                  among(names_of(placement_forms), {"format", "NAME", "for ‹out›: list, rankfile or slurm", "list"}),
                  report_parameter()},
          run_improve_placement};
}

}  // namespace loadline::commands
