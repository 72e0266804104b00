#include "analysis/improve/routes.hpp"

#include <algorithm>
#include <array>

#include "analysis/improve/route_search.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "routing/forwarding/computed.hpp"
#include "routing/forwarding/tables.hpp"
#include "throughput/forwarded.hpp"
#include "traffic/ports.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::analysis {
namespace {

using routing::PortTables;

/// Translates between a fabric's LIDs and ports, and the targets and next hops of the search.
class TableLayout {
 public:
  /// Without `with_aliases`, a terminal's further LIDs take the routes of its first.
  TableLayout(const Topology& fabric, bool with_aliases) : fabric_(fabric), subnet_(*fabric.parts().subnet) {
    using Kind = RouteTarget::Kind;
    std::size_t index = 0;
    subnet_.for_each_address([&](const Subnet::Address& address, RouterId router, std::uint32_t port) {
      const auto terminal = static_cast<TerminalId>(index++ - fabric.routers());
      const bool is_terminal = terminal < fabric.terminals().size();
      const std::uint32_t apart = with_aliases ? std::max(address.lids(), 1U) : 1;
      for (std::uint32_t offset = 0; offset < apart; ++offset) {
        targets.push_back({!is_terminal  ? Kind::service
                           : offset == 0 ? Kind::terminal
                                         : Kind::alias,
                           router, terminal});
        columns_.push_back({address.lid + offset, with_aliases ? 1 : address.lids(), port});
      }
    });
    constexpr double copies = 6;
    require_memory(copies * targets.size() * fabric.routers(), "the forwarding tables", "use a smaller network");
  }

  NextHops hops_of(const routing::Forwarding& forwarding) const {
    const RouterId routers = fabric_.routers();
    NextHops hops(targets.size() * routers, no_hop);
    std::vector<std::array<std::uint8_t, 256>> hop_at_port(routers);
    for (RouterId router = 0; router < routers; ++router) {
      hop_at_port[router].fill(no_hop);
      std::uint8_t hop = 0;
      for (const ChannelId id : fabric_.channels_from(router)) hop_at_port[router][port_of(id)] = hop++;
    }
    const PortTables* const tables = forwarding.tables();
    for (std::size_t target = 0; target < targets.size(); ++target) {
      check_stop();
      if (tables == nullptr && targets[target].kind == RouteTarget::Kind::service) continue;
      const TerminalId terminal = targets[target].terminal;
      for (RouterId router = 0; router < routers; ++router) {
        if (router == targets[target].router) continue;
        if (tables != nullptr) {
          hops[target * routers + router] = hop_at_port[router][tables->port(router, columns_[target].lid)];
        } else if (const ChannelId id = forwarding.next(router, terminal, terminal, 0); id != no_channel) {
          hops[target * routers + router] = id - fabric_.channels_from(router).front();
        }
      }
    }
    return hops;
  }

  std::shared_ptr<const PortTables> tables_of(const NextHops& hops) const {
    auto tables = std::make_shared<PortTables>(fabric_);
    for (std::size_t target = 0; target < targets.size(); ++target) {
      const auto [first_lid, lids, last_port] = columns_[target];
      for (RouterId router = 0; router < fabric_.routers(); ++router) {
        const std::uint8_t hop = hops[target * fabric_.routers() + router];
        const bool is_home = router == targets[target].router;
        if (hop == no_hop && !is_home) continue;
        const std::uint32_t port = is_home ? last_port : port_of(fabric_.channels_from(router)[hop]);
        for (std::uint32_t lid = first_lid; lid < first_lid + lids; ++lid) tables->set_port(router, lid, port);
      }
    }
    return tables;
  }

  /// The entries of `after` that differ. Routes that are not from tables have no entries for the switches' LIDs.
  std::size_t changes(const routing::Forwarding& before, const PortTables& after) const {
    const auto present = before.tables() != nullptr ? nullptr : tables_of(hops_of(before));
    const PortTables& old = present ? *present : *before.tables();
    std::size_t count = 0;
    for (std::size_t target = 0; target < targets.size(); ++target) {
      if (present && targets[target].kind == RouteTarget::Kind::service) continue;
      for (std::uint32_t lid = columns_[target].lid; lid < columns_[target].lid + columns_[target].lids; ++lid) {
        for (RouterId router = 0; router < fabric_.routers(); ++router)
          count += old.port(router, lid) != after.port(router, lid) ? 1 : 0;
      }
    }
    return count;
  }

  std::vector<RouteTarget> targets;

 private:
  struct Column {
    std::uint32_t lid = 0;
    std::uint32_t lids = 1;
    std::uint32_t last_port = 0;
  };
  std::uint32_t port_of(ChannelId channel) const { return subnet_.ports(fabric_, channel).from; }

  const Topology& fabric_;
  const Subnet& subnet_;
  std::vector<Column> columns_;
};

double throughput_of(const Topology& fabric, std::span<const double> loads) {
  double peak = 0;
  for (ChannelId id = 0; id < loads.size(); ++id) peak = std::max(peak, loads[id] / fabric.channels()[id].capacity);
  return peak > 0 ? 1 / peak : HUGE_VAL;
}

std::uint64_t connected_pairs(const Topology& fabric) {
  const topology::Reach reach(fabric);
  std::vector<std::uint64_t> on_island(fabric.routers());
  std::uint64_t pairs = 0;
  for (const Terminal& terminal : fabric.terminals()) pairs += 2 * on_island[reach.island(terminal.router)]++;
  return pairs;
}

/// Searches from the present routes, and keeps to the limit on changes.
std::shared_ptr<const PortTables> amended_tables(const routing::DemandRoutes& present,
                                                 std::optional<std::size_t> most_changes, const Search& search) {
  const routing::Forwarding& forwarding = present.forwarding();
  const TableLayout layout(forwarding.topology(), true);
  NextHops start = layout.hops_of(forwarding);
  if (forwarding.tables() == nullptr) {
    // The routes to the switches' own LIDs, which only tables have, are no changes.
    start =
        search_routes(present, layout.targets, start, {.keeps_start = true}, {0, search.seed, search.deadline}).hops;
    if (start.empty()) return nullptr;
  }
  const FoundRoutes found =
      search_routes(present, layout.targets, start, {.keeps_start = true, .most_changes = most_changes}, search);
  return found.hops.empty() ? nullptr : layout.tables_of(found.hops);
}

/// Searches from balanced shortest paths, so that the result does not depend on the present routes.
std::shared_ptr<const PortTables> fresh_tables(const routing::Paths& shortest, const Demand& demand, bool has_loop,
                                               const Search& search) {
  const routing::DemandRoutes routes(*shortest.forwarding(), demand);
  const TableLayout layout(shortest.topology(), false);
  const NextHops start = layout.hops_of(routes.forwarding());
  FoundRoutes best = search_routes(routes, layout.targets, start, {}, search);
  if (has_loop && !search.deadline.should_stop()) {
    run_until_stopped(search.deadline, [&] {
      FoundRoutes relaxed = search_routes(routes, layout.targets, start, {.relaxes = true}, search);
      if (relaxed.peak < best.peak) best = std::move(relaxed);
    });
  }
  ensure(!best.hops.empty(), "the search for routes left a credit loop");
  return layout.tables_of(best.hops);
}

}  // namespace

ImprovedRoutes improve_routes(const Topology& network, const Demand& demand, const ThroughputOptions& given,
                              std::optional<std::size_t> most_changes, const Search& search) {
  const Topology fabric = topology::as_fabric(network);
  const Demand traffic = traffic::on_ports(network, demand).demand;
  traffic::require_connected(fabric, traffic);
  const routing::Paths present(fabric, given);
  const routing::Forwarding* const old_tables =
      present.forwarding() && !present.forwarding()->traits().by_source ? present.forwarding().get() : nullptr;
  if (most_changes && old_tables == nullptr) {
    refuse("‹max-changes›: {} is not a set of tables; give ‹routing=tables:path=FILE› or static", given.routing.spec());
  }
  const Audit old_audit = audit_routing(present);
  ImprovedRoutes result{.fabric = fabric,
                        .audit = {routing::Dependencies(fabric)},
                        .had_credit_loop = !old_audit.dependencies.find_cycle().empty()};
  Improvement& throughput = result.throughput;
  const auto solve = [&](ThroughputOptions options) {
    options.fabric_only = true;
    return solve_throughput(fabric, traffic, options, search.deadline.remaining());
  };
  bool loses_traffic = false;
  if (old_tables != nullptr && old_tables->tables() != nullptr) {
    old_tables->require_trusted();
    result.undelivered = old_audit.pairs - old_audit.delivered;
    routing::DemandRoutes(*old_tables, traffic).for_each([&](const routing::Walk& walk) {
      loses_traffic |= !walk.ending.arrives();
    });
  }
  if (!loses_traffic) {
    result.loads_before = solve(given).loads;
    throughput.before = throughput_of(fabric, result.loads_before);
  }

  const auto consider = [&](const std::shared_ptr<const PortTables>& tables) {
    if (!tables) return;
    std::vector<double> loads;
    finish([&] { loads = throughput::forwarded_loads({*routing::table_forwarding(fabric, tables), traffic}).loads; });
    if (throughput_of(fabric, loads) <= throughput.after) return;
    throughput.after = throughput_of(fabric, loads);
    result.tables = tables;
    result.loads = std::move(loads);
  };
  if (!most_changes) {
    const routing::Paths shortest = given.routing == "static" ? present : routing::Paths(fabric, "static");
    const bool has_loop =
        given.routing == "static" ? result.had_credit_loop : !audit_routing(shortest).dependencies.find_cycle().empty();
    consider(fresh_tables(shortest, traffic, has_loop, search));
  }
  if (most_changes ||
      (old_tables != nullptr && !result.had_credit_loop && throughput.after < throughput.before * (1 - 1e-9)))
    consider(amended_tables({*old_tables, traffic}, most_changes, search));
  if (old_tables != nullptr && result.tables)
    finish([&] { result.changes = TableLayout(fabric, false).changes(*old_tables, *result.tables); });
  if (!result.tables || (most_changes && result.changes > most_changes)) {
    search.deadline.check();
    refuse(
        "‹max-changes›: the present routes have a credit loop or do not reach every LID, and no repair with so few "
        "changes was found; raise it or leave it out");
  }
  throughput.stopped = search.deadline.should_stop();
  finish([&] { result.audit = audit_forwarding(*routing::table_forwarding(fabric, result.tables)); });
  ensure(result.audit.delivered == connected_pairs(fabric) && result.audit.dependencies.find_cycle().empty(),
         "the new tables failed their audit");
  if (!throughput.stopped) {
    run_until_stopped(search.deadline, [&] {
      const auto bound = solve({.routing = Routing::optimal, .gap = given.gap}).upper_bound;
      if (bound) throughput.upper_bound = std::max(*bound, throughput.after);  // They may differ by rounding.
    });
    throughput.stopped = search.deadline.should_stop();
  }
  return result;
}

}  // namespace loadline::analysis
