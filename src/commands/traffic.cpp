#include <algorithm>
#include <numeric>

#include "commands/invocation.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "traffic/formats/formats.hpp"

namespace loadline::commands {
namespace {

Report run_traffic(Invocation& call) {
  call.needs = topology::Need::links;
  const Settings& settings = call.settings;
  const bool writes = settings.given("out");
  if (settings.given("format") && !writes) refuse("‹format› is for the file that ‹out› names; give that too");
  const std::string format = traffic::traffic_format(settings.optional_text("out"), settings.optional_text("format"));
  const analysis::Workload& workload = call.workload();
  const Demand& demand = workload.demand;
  const auto active = [](std::span<const double> totals) { return totals.size() - std::ranges::count(totals, 0.0); };
  const auto busiest = std::ranges::max_element(demand.received());
  Report report;
  report.field("topology", "topology", settings.text("topology"))
      .field("traffic", "traffic", settings.text("traffic"))
      .field("terminals", "terminals", demand.terminals())
      .field("senders", "senders", active(demand.sent()))
      .field("receivers", "receivers", active(demand.received()))
      .field("total_rate", "total rate", std::accumulate(demand.sent().begin(), demand.sent().end(), 0.0),
             "flits/cycle, when the busiest sender offers 1")
      .field("busiest_receiver", "busiest receiver",
             workload.topology.terminal_name(busiest - demand.received().begin()))
      .field("most_received", "it receives", *busiest, "flits/cycle");
  call.write("out", [&](std::ostream& out) { traffic::print_traffic(demand, out, format); });
  if (writes) report.field("out", "written to", settings.text("out"));
  return report.notes(call.input_notes());
}

}  // namespace

Command traffic_command() {
  return {
      .name = "traffic",
      .summary = "Describe a traffic pattern, or write its matrix",
      .operands = {topology_operand()},
      .options = analysis::workload_parameters() +
                 std::vector<Parameter>{
                     output_file({"out", "FILE", "write the matrix to this file"}),
                     among(traffic::written_traffic_formats(),
                           {"format", "NAME",
                            "for ‹out›, if not by its extension: " + joined(traffic::written_traffic_formats())})},
      .body = run_traffic,
  };
}

}  // namespace loadline::commands
