#include "traffic/router_traffic.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/grouped.hpp"
#include "core/memory.hpp"
#include "core/sorting.hpp"
#include "traffic/ports.hpp"

namespace loadline::traffic {
namespace {

/// How many terminals of a range are on one router.
struct RouterShare {
  RouterId router = 0;
  std::uint32_t terminals = 0;
};
using RouterShares = std::vector<RouterShare>;

/// One block's traffic into one router: `rate` from each terminal of `senders`.
struct Inflow {
  RouterId destination = 0;
  const RouterShares* senders = nullptr;
  double rate = 0;
};

const RouterShares& shares_of(const Topology& topology, TerminalRange range,
                              std::map<TerminalRange, RouterShares>& known) {
  RouterShares& shares = known[range];
  if (!shares.empty()) return shares;
  std::vector<RouterId> routers(range.count);
  for (TerminalId i = 0; i < range.count; ++i) routers[i] = topology.terminals()[range[i]].router;
  if (!std::ranges::is_sorted(routers)) std::ranges::sort(routers);
  for (const RouterId router : routers) {
    if (shares.empty() || shares.back().router != router) shares.push_back({router, 0});
    ++shares.back().terminals;
  }
  return shares;
}

/// Adds up neighbouring flows of one pair.
void join_repeats(std::vector<Flow>& flows) {
  std::size_t kept = 0;
  for (const Flow flow : flows) {
    if (kept > 0 && flows[kept - 1].source == flow.source && flows[kept - 1].destination == flow.destination) {
      flows[kept - 1].rate += flow.rate;
    } else {
      flows[kept++] = flow;
    }
  }
  flows.resize(kept);
}

template <class Item>
Grouped<Item> by_destination(RouterId routers, const std::vector<Item>& items) {
  return {routers, [&](const auto& add) {
            std::ranges::for_each(items, [&](const Item& item) { add(item.destination, item); });
          }};
}

}  // namespace

struct RouterTraffic::Tables {
  RouterId routers = 0;
  std::map<TerminalRange, RouterShares> ranges;
  Grouped<Flow> listed;
  Grouped<Inflow> inflows;
};

RouterTraffic::RouterTraffic(const Topology& network, const Demand& between_hosts) {
  const auto [topology, demand] = on_ports(network, between_hosts);
  const auto tables = std::make_shared<Tables>();
  std::vector<Flow> listed;
  std::vector<Inflow> inflows;
  const auto list = [&](const Flow& flow) {
    if (flow.source != flow.destination) listed.push_back(flow);
  };
  for (const Rate& rate : demand.rates()) {
    list({topology.terminals()[rate.source].router, topology.terminals()[rate.destination].router, rate.rate});
  }
  for (const Block& block : demand.blocks()) {
    check_stop();
    const RouterShares& senders = shares_of(topology, block.senders(), tables->ranges);
    for (const auto [router, terminals] : shares_of(topology, block.receivers(), tables->ranges)) {
      if (senders.size() == 1) {
        list({senders[0].router, router, block.rate * terminals * block.sources});
      } else {
        inflows.push_back({router, &senders, block.rate * terminals});
      }
    }
  }
  stoppable_sort(listed, &Flow::source);
  std::ranges::copy(by_destination(topology.routers(), listed).all(), listed.begin());
  join_repeats(listed);
  tables->routers = topology.routers();
  tables->listed = by_destination(topology.routers(), listed);
  tables->inflows = by_destination(topology.routers(), inflows);
  tables_ = tables;
}

std::uint64_t RouterTraffic::flow_bound() const {
  std::uint64_t bound = 0;
  std::vector<Flow> flows;
  for (RouterId destination = 0; destination < tables_->routers; ++destination) {
    std::uint64_t sum = tables_->listed[destination].size();
    std::uint64_t largest = sum;
    for (const Inflow& inflow : tables_->inflows[destination]) {
      const bool sends_too = std::ranges::binary_search(*inflow.senders, destination, {}, &RouterShare::router);
      const std::uint64_t sources = inflow.senders->size() - (sends_too ? 1 : 0);
      sum += sources;
      largest = std::max(largest, sources);
    }
    if (sum > 2 * largest) {
      flows_into(destination, flows);
      sum = flows.size();
    }
    bound += std::min<std::uint64_t>(sum, tables_->routers - 1);
  }
  return bound;
}

void RouterTraffic::flows_into(RouterId destination, std::vector<Flow>& flows) const {
  const auto listed = tables_->listed[destination];
  flows.assign(listed.begin(), listed.end());
  bool overlapping = false;
  for (const Inflow& inflow : tables_->inflows[destination]) {
    const std::size_t earlier = flows.size();
    for (const auto [source, terminals] : *inflow.senders) {
      if (source != destination) flows.push_back({source, destination, inflow.rate * terminals});
    }
    if (earlier == 0 || flows[earlier - 1].source < flows[earlier].source) continue;
    std::ranges::inplace_merge(flows, flows.begin() + earlier, {}, &Flow::source);
    overlapping = true;
  }
  if (overlapping) join_repeats(flows);
}

std::vector<Flow> RouterTraffic::flows() const {
  const std::uint64_t bound = flow_bound();
  require_memory(1.0 * bound * sizeof(Flow), fmt::format("a list of {} flows", bound),
                 "choose a sparser pattern or a smaller network");
  std::vector<Flow> all;
  all.reserve(bound);
  std::vector<Flow> into;
  for (RouterId destination = 0; destination < tables_->routers; ++destination) {
    check_stop();
    flows_into(destination, into);
    all.insert(all.end(), into.begin(), into.end());
  }
  return all;
}

}  // namespace loadline::traffic
