#include <filesystem>

#include "analysis/improve/links.hpp"

#include <algorithm>

#include "commands/fabric/names.hpp"
#include "commands/improve/improve.hpp"
#include "core/error.hpp"
#include "throughput/expansion.hpp"
#include "topology/formats/formats.hpp"

namespace loadline::commands {
namespace {

void write_network(const Invocation& call, const Topology& network, Report& report) {
  // What was found is written even after a stop.
  run_until_stopped(Deadline({}), [&] {
    call.write("out", [&](std::ostream& out) {
      const std::string path = call.settings.text("out");
      report.notes(
          topology::print_topology(network, out, path, std::filesystem::path(path).has_extension() ? "" : "graphml"));
      report.field("out", "written to", path);
    });
  });
}

Report widen_links(Invocation& call, const analysis::Scenario& scenario, ThroughputProblem& problem) {
  const Topology& network = call.network();
  const double target = call.settings.number("target");
  const Throughput given = problem.solve({}, call.control());
  if (given.stopped) throw Stopped();
  throughput::Expansion found{.total = 0, .lower_bound = 0};
  if (given.throughput < target) {
    found = throughput::least_added_capacity(network, problem.demand(), scenario.options, target,
                                             static_cast<std::size_t>(1000 * search_of(call).effort), call.deadline);
  }
  const analysis::Improvement throughput{
      given.throughput, std::max(given.throughput, target), {}, call.deadline.should_stop()};
  ThroughputProblem widened = problem;
  Table table{"links", "The capacity to add", {{"name", "link"}, {"capacity", "capacity"}, {"added", "added"}}};
  for (std::size_t at = 0; at < found.added.size(); ++at) {
    const auto [forth, back] = found.links[at];
    if (found.added[at] == 0) continue;
    table.rows.push_back({cable_name(network, forth), problem.capacity(forth), found.added[at]});
    widened.set_capacity(forth, problem.capacity(forth) + found.added[at]);
    if (back != no_channel) widened.set_capacity(back, problem.capacity(back) + found.added[at]);
  }
  std::ranges::stable_sort(table.rows, std::greater(),
                           [](const auto& row) { return static_cast<float>(row[2].number()); });
  Report report = improvement_report(scenario, throughput);
  report.field("added", "capacity added", found.total, "(both directions of a link count once)")
      .field("lower_bound", "at least", found.lower_bound, "(proved by dual prices)")
      .table(head_of(std::move(table), 10));
  if (!throughput.stopped && found.total > found.lower_bound.value_or(HUGE_VAL) * (1 + scenario.options.gap) + 1e-6)
    report.note("The capacity added is enough, but may not be the least; a higher ‹effort› narrows the two bounds.");
  write_network(call, widened.network(), report);
  report.stopped_if(!add_repairs(report, problem, given.throughput, call.deadline) || throughput.stopped);
  publish_improvement(call, report, "The wider links", throughput);
  return report;
}

Report add_new_links(Invocation& call, const analysis::Scenario& scenario, ThroughputProblem& problem) {
  if (scenario.algorithm().name == "tables")
    refuse("‹routing=tables›: a file's tables do not change with the links; give ‹routing=static›, which routes anew");
  const Topology& network = call.network();
  const Settings& settings = call.settings;
  const analysis::NewLinks found =
      analysis::add_links(network, problem.demand(), scenario.options, settings.integer("add"),
                          settings.given("radix") ? settings.integer("radix") : UINT32_MAX, search_of(call));
  Table table{"links", "The new links", {{"from", "from"}, {"to", "to"}, {"capacity", "capacity"}}};
  for (const auto& [one, other] : found.links)
    table.rows.push_back({network.router_name(one), network.router_name(other), found.capacity});
  Report report = improvement_report(scenario, found.throughput);
  report.table(head_of(std::move(table), 20));
  if (found.links.empty() && !found.throughput.stopped) {
    report.note("No new links were found that help under this routing, so the network is left as it was.");
  } else if (!found.links.empty() && (network.parts().grid || network.parts().group_size > 0)) {
    report.note("With the new links the network is a plain graph, whose minimal paths are its shortest paths.");
  }
  write_network(call, found.network, report);
  report.stopped_if(!add_repairs(report, problem, found.throughput.before, call.deadline) || found.throughput.stopped);
  publish_improvement(call, report, "The new links", found.throughput);
  return report;
}

Report run_improve_links(Invocation& call) {
  const Settings& settings = call.settings;
  if (settings.given("target") == settings.given("add"))
    refuse("give either ‹target›, to widen the present links, or ‹add›, for new ones");
  if (settings.given("radix") && !settings.given("add"))
    refuse("‹radix› limits new links; give ‹add›, or leave it out");
  analysis::Scenario scenario = analysis::scenario_from(settings);
  scenario.options.fabric_only = true;
  ThroughputProblem problem(call.network(), call.workload().demand, scenario.options);
  return settings.given("add") ? add_new_links(call, scenario, problem) : widen_links(call, scenario, problem);
}

}  // namespace

bool add_repairs(Report& report, const ThroughputProblem& problem, double now, const Deadline& deadline) {
  constexpr std::size_t most_tried_alone = 32;
  const Topology network = problem.network();
  const std::vector<analysis::SlowLink> slow = analysis::slow_links(network);
  if (slow.empty() || !std::isfinite(now)) return true;
  Table table{"repairs",
              "What restoring the slow cables gains",
              {{"cable", "cable"},
               {"capacity", "capacity"},
               {"restored", "restored to"},
               {"fabric_throughput", "fabric's throughput"},
               {"times", "times now"}}};
  const auto add_row_for = [&](std::span<const analysis::SlowLink> links, std::vector<Cell> row) {
    ThroughputProblem repaired = problem;
    for (const auto& [link, capacity] : links) {
      repaired.set_capacity(link.forth, capacity);
      if (link.back != no_channel) repaired.set_capacity(link.back, std::max(capacity, problem.capacity(link.back)));
    }
    const Throughput found = repaired.solve({.bounds_only = true}, deadline.remaining());
    // More capacity never loses, so a fall is only the gap of the two solves.
    const double reached = std::max(found.throughput, now);
    row.insert(row.end(), {reached, std::round(1000 * reached / now) / 1000});
    if (!found.stopped) table.rows.push_back(std::move(row));
    return !found.stopped;
  };
  bool finished = slow.size() == 1 || add_row_for(slow, {fmt::format("all {} together", slow.size()), Cell(), Cell()});
  for (std::size_t at = 0; finished && at < std::min(slow.size(), most_tried_alone); ++at) {
    const ChannelId id = slow[at].link.forth;
    finished = add_row_for({&slow[at], 1}, {cable_name(network, id), problem.capacity(id), slow[at].usual_capacity});
  }
  std::ranges::stable_sort(table.rows, std::greater(), [](const auto& row) { return row[4].number(); });
  report.table(head_of(std::move(table), 8));
  return finished;
}

Command improve_links_command() {
  return {
      "improve links",
      "Find the least capacity to add for a target throughput, or the best new links",
      {topology_operand()},
      analysis::workload_parameters() + without(analysis::solver_parameters(), {"fewest-hops"}) +
          std::vector<Parameter>{real_number(1e-9, 1e9, {"target", "X", "widen links until the fabric carries this"}),
                                 whole_number(1, 1e5, {"add", "N", "add this many new links"}),
                                 whole_number(1, 1e6, {"radix", "N", "the most ports of a router, terminals included"}),
                                 effort_parameter(),
                                 output_file({"out", "FILE", "write the improved network, such as better.graphml"}),
                                 report_parameter()},
      run_improve_links};
}

}  // namespace loadline::commands
