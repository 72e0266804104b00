
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "commands/explain/sections.hpp"
#include "core/text.hpp"
#include "routing/forwarding/demand_routes.hpp"
#include "traffic/ports.hpp"

namespace loadline::commands {
namespace {

constexpr std::size_t cables_told = 8;

/// For each cable, the receivers that most of its traffic is for. Empty unless the routing is by terminal.
std::map<ChannelId, std::string> receivers_behind(const routing::Paths& paths, const Demand& demand,
                                                  std::span<const ChannelId> cables) {
  constexpr std::size_t most_named = 2;
  if (!paths.forwarding() || cables.empty()) return {};
  std::map<ChannelId, std::map<TerminalId, double>> rates;
  routing::DemandRoutes(*paths.forwarding(), demand).for_each([&](const routing::Walk& walk) {
    for (const ChannelId id : walk.channels) {
      if (std::ranges::find(cables, id) != cables.end()) rates[id][walk.destination] += walk.rate;
    }
  });
  std::map<ChannelId, std::string> texts;
  for (const auto& [id, by_receiver] : rates) {
    std::vector<std::pair<TerminalId, float>> heaviest(by_receiver.begin(), by_receiver.end());
    std::ranges::stable_sort(heaviest, std::greater(), &std::pair<TerminalId, float>::second);
    std::vector<std::string> names;
    for (std::size_t at = 0; at < std::min(most_named, heaviest.size()); ++at)
      names.push_back(paths.topology().terminal_name(heaviest[at].first));
    texts[id] =
        joined(names) + (heaviest.size() > most_named ? fmt::format(" and {} more", heaviest.size() - most_named) : "");
  }
  return texts;
}

/// The channels that the present routes would overload at `goal`, the first to fill first.
Table overload_table(const analysis::Workload& workload, const ThroughputOptions& options, const Throughput& fabric,
                     double goal) {
  const Topology& topology = workload.topology;
  const auto full_at = [&](ChannelId id) { return topology.channels()[id].capacity / fabric.loads[id]; };
  std::vector<ChannelId> cables;
  for (ChannelId id = 0; id < topology.channels().size(); ++id) {
    if (full_at(id) * (1 + options.gap + 1e-6) < goal) cables.push_back(id);
  }
  std::ranges::stable_sort(cables, {}, [&](ChannelId id) { return static_cast<float>(full_at(id)); });
  std::map<ChannelId, std::string> receivers =
      receivers_behind({topology, options}, traffic::on_ports(topology, workload.demand).demand,
                       std::span(cables).first(std::min(cables.size(), cables_told)));
  Table table{"overloaded", "The cables that make the difference"};
  for (std::size_t at = 0; const ChannelId id : cables) {
    add_row(table, cable_fields(topology, id),
            {{"full_at", "full at load", full_at(id)},
             {"relieved", "if relieved, with those above", ++at < cables.size() ? full_at(cables[at]) : goal},
             {"receivers", receivers.empty() ? "" : "carries the traffic to",
              receivers.contains(id) ? receivers[id] : Cell()}});
  }
  return table;
}

}  // namespace

bool Narrator::tell_gain(const Deadline& deadline) const {
  const auto solved = [&](const char* spec) {
    const ThroughputOptions own{.routing = spec, .minimal = MinimalSet::shortest, .gap = options.gap};
    return solve_throughput(topology, workload.demand, own, deadline.remaining());
  };
  const Throughput adaptive = solved("min-adaptive");
  const Throughput optimal =
      adaptive.stopped || adaptive.throughput >= terminal.throughput ? adaptive : solved("optimal");
  if (optimal.stopped) return false;

  const double now = std::min(fabric.throughput, terminal.throughput);
  // Each is a routing that was found, so within the gap the optimum may be that of another row.
  const double best = std::max({now, adaptive.throughput, optimal.throughput});
  const auto limit_of = [&](const Throughput& result) {
    if (result.throughput > terminal.throughput * (1 - 1e-9) || result.bottlenecks.empty())
      return limit_name(topology, terminal.ejects ? Limit::ejection : Limit::injection, terminal.terminal);
    const std::size_t more = result.bottlenecks.size() - 1;
    return cable_name(topology, result.bottlenecks.front()) + (more > 0 ? fmt::format(" and {} more", more) : "");
  };
  const auto times = [&](double throughput) { return std::round(100 * throughput / now) / 100; };
  report.field("adaptive_throughput", "", adaptive.throughput).field("optimal_throughput", "", best);
  report.table(
      {"gain",
       "What another routing would gain",
       {{"routing", "routing"}, {"throughput", "throughput"}, {"times", "times now"}, {"held_by", "held back by"}},
       {{"now", now, 1.0, limit_of(fabric)},
        {"adaptive, on shortest paths", adaptive.throughput, times(adaptive.throughput), limit_of(adaptive)},
        {"the best of all", best, times(best), limit_of(optimal)}}});

  Table overloaded = overload_table(workload, options, fabric, best);
  const std::size_t count = overloaded.rows.size();
  report.field("overloaded_count", "", count).table(head_of(std::move(overloaded), cables_told));
  report.note(count == 0 ? std::string("No routing carries more of this traffic than the present one.")
                         : fmt::format("To reach {:.4g}, traffic must move off {} of the {} channels. Adaptive routing "
                                       "on shortest paths reaches {:.4g}.",
                                       best, count, topology.channels().size(), adaptive.throughput));
  return true;
}

}  // namespace loadline::commands
