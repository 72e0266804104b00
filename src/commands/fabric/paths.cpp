#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/audit/audit.hpp"
#include "commands/fabric/names.hpp"
#include "commands/invocation.hpp"
#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "report/charts/charts.hpp"
#include "topology/names.hpp"
#include "topology/reach.hpp"
#include "topology/subnet.hpp"
#include "traffic/ports.hpp"

namespace loadline::commands {
namespace {

using routing::Loss;

constexpr Choice<Loss> loss_choices[] = {{"no path", Loss::no_path},   {"no LID", Loss::no_lid},
                                         {"no table", Loss::no_table}, {"no entry", Loss::no_entry},
                                         {"no cable", Loss::no_cable}, {"wrong port", Loss::wrong_port},
                                         {"loop", Loss::loop},         {"not dumped", Loss::not_dumped}};

std::string loss_sentence(const routing::Paths& paths, routing::Ending ending, TerminalId destination) {
  if (paths.forwarding()) return paths.forwarding()->describe(ending, destination);
  return fmt::format("no path leads from router {} to terminal {}", paths.topology().router_name(ending.router),
                     paths.topology().terminal_name(destination));
}

TerminalId named_host(const Topology& network, const Settings& settings, std::string_view key) {
  const auto hosts = topology::NameIndex::of_terminals(network);
  const auto found = hosts.find(settings.text(key));
  if (!found) refuse("‹{}›: {}", key, hosts.why_not(settings.text(key), "terminal"));
  return *found;
}

routing::Path named_channels(const Topology& topology, const Settings& settings) {
  const topology::CableFinder finder(topology);
  routing::Path channels;
  for (const Settings& one : settings.each("through")) {
    std::string why_not;
    const std::optional<ChannelId> id = finder.find(one.text("through"), why_not);
    if (!id) refuse("‹through›: {}", why_not);
    channels.push_back(*id);
  }
  return channels;
}

Table cable_table(std::string key, std::string title, const Topology& topology, std::span<const ChannelId> ids) {
  Table table{std::move(key),
              std::move(title),
              {{"cable", "cable"}, {"channel"}, {"from"}, {"from_port"}, {"to"}, {"to_port"}}};
  const Subnet* const subnet = topology.parts().subnet.get();
  for (const ChannelId id : ids) {
    const Channel& channel = topology.channels()[id];
    table.rows.push_back({cable_name(topology, id), topology.channel_name(id), topology.router_name(channel.from),
                          subnet != nullptr ? Cell(subnet->ports(topology, id).from) : Cell(),
                          topology.router_name(channel.to),
                          subnet != nullptr ? Cell(subnet->ports(topology, id).to) : Cell()});
  }
  if (ids.empty()) table.title.clear();
  return table;
}

/// The most routes for their capacity first.
Table busiest_table(const Topology& topology, const analysis::Audit& audit) {
  routing::Path order(topology.channels().size());
  std::iota(order.begin(), order.end(), 0);
  // In single precision, so that rounding does not order equals.
  const auto crowding = [&](ChannelId id) {
    return static_cast<float>(audit.routes[id] / topology.channels()[id].capacity);
  };
  std::ranges::stable_sort(order, std::greater(), crowding);
  Table table = cable_table("cables", "Routes on each cable, the most for its capacity first", topology, order);
  table.columns.insert(table.columns.end(), {{"capacity", "capacity"}, {"routes", "routes"}});
  for (std::size_t row = 0; row < order.size(); ++row) {
    const Cell capacity = topology.parts().unknown.speeds.empty() ? topology.channels()[order[row]].capacity : Cell();
    table.rows[row].insert(table.rows[row].end(), {capacity, audit.routes[order[row]]});
  }
  return table;
}

void add_losses(Report& report, const routing::Paths& paths, const analysis::Audit& audit) {
  constexpr std::size_t most_told = 3;
  const Topology& topology = paths.topology();
  const Subnet* const subnet = topology.parts().subnet.get();
  Table table{"undelivered", "Pairs that are not delivered"};
  for (const analysis::LostPairs& lost : audit.lost) {
    const Cell lid = subnet != nullptr ? subnet->terminals[lost.destination].address.lid + lost.ending.way : Cell();
    add_row(table, {{"cause", "cause", name_of(loss_choices, lost.ending.loss)},
                    {"switch", "at", topology.router_name(lost.ending.router)},
                    {"pairs", "pairs", lost.pairs},
                    {"destinations", "destinations", lost.destinations},
                    {"from", "such as from", topology.terminal_name(lost.source)},
                    {"to", "to", topology.terminal_name(lost.destination)},
                    {"lid", subnet != nullptr ? "LID" : "", lid},
                    {"reason", "", spelled(loss_sentence(paths, lost.ending, lost.destination))}});
  }
  report.table(head_of(std::move(table), 8));
  for (const analysis::LostPairs& lost : std::span(audit.lost).first(std::min(audit.lost.size(), most_told))) {
    report.note(fmt::format("From {}: {}.", topology.terminal_name(lost.source),
                            loss_sentence(paths, lost.ending, lost.destination)));
  }
}

Table hop_table(const analysis::Audit& audit) {
  Table table{"hops",
              "Lengths",
              {{"hops", "hops"}, {"routes", audit.by_hops.empty() ? "" : "routes"}, {"shortest", "shortest paths"}}};
  const auto count = [](const std::vector<double>& counts, std::size_t hops) {
    return hops < counts.size() ? counts[hops] : 0;
  };
  const auto whole = [](double pairs) { return pairs == std::round(pairs) ? Cell(std::llround(pairs)) : Cell(pairs); };
  for (std::size_t hops = 0; hops < std::max(audit.by_hops.size(), audit.by_shortest.size()); ++hops) {
    if (count(audit.by_hops, hops) + count(audit.by_shortest, hops) == 0) continue;
    table.rows.push_back({hops, audit.by_hops.empty() ? Cell() : whole(count(audit.by_hops, hops)),
                          whole(count(audit.by_shortest, hops))});
  }
  return head_of(std::move(table), 40);
}

void add_lengths(Report& report, const analysis::Audit& audit) {
  const auto mean = [&](double sum) {
    return audit.delivered > 0 ? Cell(sum / static_cast<double>(audit.delivered)) : Cell();
  };
  report.field("mean_hops", "mean hops", mean(std::reduce(audit.routes.begin(), audit.routes.end())))
      .field("mean_shortest_hops", "  on shortest paths", mean(audit.shortest_hops))
      .field("longer", audit.longer ? "longer than shortest" : "", audit.longer)
      .field("unused_channels", "unused channels", std::ranges::count(audit.routes, 0.0));
}

void add_route(Report& report, const routing::Paths& paths, TerminalId source, TerminalId destination) {
  const Topology& topology = paths.topology();
  const RouterId from = topology.terminals()[source].router;
  const RouterId to = topology.terminals()[destination].router;
  routing::Path route;
  routing::Ending ending;
  if (paths.forwarding()) {
    ending = paths.forwarding()->follow(source, destination, route);
  } else if (!topology::Reach(topology).connects(from, to)) {
    ending = {Loss::no_path, from};
  } else if (Random random(paths.seed()); from != to && paths.drawn_side() == routing::Side::detours) {
    paths.detours()->draw(from, to, random, route);
  } else if (from != to) {
    paths.minimal().sample(from, to, random, route);
  }
  const std::string ends =
      fmt::format("from {} to {}", topology.terminal_name(source), topology.terminal_name(destination));
  report.field("arrives", "", ending.arrives())
      .table(cable_table("route", (paths.forwarding() ? "The route " : "A drawn path ") + ends, topology, route));
  if (!ending.arrives()) {
    report.note(fmt::format("The route {} does not arrive: {}.", ends, loss_sentence(paths, ending, destination)));
  } else if (route.empty()) {
    report.note(fmt::format("The route {} stays inside {}.", ends, topology.router_name(from)));
  }
}

/// Where the traffic takes several pairs of ports, it shows the route of the last.
void add_host_route(Report& report, const Topology& topology, const routing::Paths& paths, TerminalId source,
                    TerminalId destination) {
  traffic::PortRule rule(topology);
  const traffic::PortRule::Pairs pairs = rule.between(source, destination);
  if (pairs.empty() && (topology.has_extra_ports() || !topology.parts().failed_ports.empty())) {
    report.field("arrives", "", false)
        .note(fmt::format("No working ports connect {} to {}.", topology.terminal_name(source),
                          topology.terminal_name(destination)));
    return;
  }
  Table ports{"ports", "The ports that the traffic takes", {{"from", "from"}, {"to", "to"}, {"share", "share"}}};
  for (const traffic::PortPair& pair : pairs) {
    ports.rows.push_back(
        {paths.topology().terminal_name(pair.from), paths.topology().terminal_name(pair.to), pair.share});
  }
  if (topology.has_extra_ports()) report.table(std::move(ports));
  add_route(report, paths, pairs.empty() ? source : pairs.back().from, pairs.empty() ? destination : pairs.back().to);
}

Report run_paths(Invocation& call) {
  const Settings& settings = call.settings;
  const analysis::Scenario scenario = analysis::scenario_from(settings);
  // Only the routes of `static` depend on the speeds.
  if (scenario.options.routing != "static") call.needs = topology::Need::links;
  const Topology& topology = call.network();
  if (topology.terminals().empty()) refuse("{} has no terminals, and so no routes", topology.parts().name);
  if (settings.given("from") != settings.given("to")) refuse("a route has two ends; give both ‹from› and ‹to›");
  std::vector<TerminalId> ends;
  if (settings.given("from")) ends = {named_host(topology, settings, "from"), named_host(topology, settings, "to")};
  const routing::Path through = settings.given("through") ? named_channels(topology, settings) : routing::Path();

  const routing::Paths paths(topology, scenario.options);
  // People get these as warnings, so only JSON shows the table.
  Table warnings{"warnings", "", {{"warning"}}};
  for (const std::string& warning : paths.forwarding() ? paths.forwarding()->warnings() : std::vector<std::string>()) {
    warnings.rows.push_back({warning});
  }
  analysis::Audit audit = analysis::audit_routing(paths, !through.empty());
  if (topology.has_extra_ports() || !topology.parts().failed_ports.empty())
    analysis::count_by_host(topology, paths, audit);
  const routing::Path any_loop = audit.dependencies.find_cycle();
  const routing::Path loop = through.empty() ? any_loop : audit.dependencies.cycle_through(through);

  Report report;
  report.field("topology", "network", scenario.topology)
      .field("routing", "routing", paths.algorithm().spec)
      .field("pairs", "pairs", audit.pairs)
      .field("delivered", "delivered", audit.delivered)
      .field("credit_loop", "credit loop", !any_loop.empty(), "(on one virtual lane)");
  add_lengths(report, audit);
  if (!ends.empty()) add_host_route(report, topology, paths, ends[0], ends[1]);
  add_losses(report, paths, audit);
  report.table(cable_table(
      "loop", "A credit loop: packets on each cable wait for the next, and on the last for the first", topology, loop));
  if (!through.empty() && loop.empty()) report.note("No credit loop passes the channels of ‹through› in turn.");
  const Table cables = busiest_table(topology, audit);
  report.table(hop_table(audit)).table(head_of(cables, 5)).table(warnings).notes(call.input_notes());
  if (!paths.algorithm().is_oblivious()) {
    report.note(
        "The routing adapts. Lengths and cables are for its minimal paths, and the loop is over its detours too.");
  }
  call.write_table("csv", cables);
  call.publish(
      "Routes of " + scenario.topology, report,
      [&] { return Figures{charts::draw_histogram("Routes on each cable", "Routes", "Channels", audit.routes)}; },
      {fmt::format("The routes deliver {} of {} pairs of terminals, and have {} credit loop on one virtual lane.",
                   audit.delivered, audit.pairs, any_loop.empty() ? "no" : "a")});
  return report;
}

}  // namespace

Command paths_command() {
  return {"paths",
          "Audit a routing: pairs delivered, credit loops, lengths and the routes on each cable",
          {topology_operand()},
          without(analysis::workload_parameters("min"), {"traffic", "placement"}) +
              std::vector<Parameter>{{"from", "HOST", "show the route from this terminal"},
                                     {"to", "HOST", "to this one"},
                                     {"through", "CHANNEL...",
                                      "show a credit loop that passes these channels in turn, such as a deadlock's"},
                                     output_file({"csv", "FILE", "write the routes on every cable"}),
                                     output_file({"svg", "FILE", "draw their distribution"}),
                                     report_parameter()},
          run_paths};
}

}  // namespace loadline::commands
