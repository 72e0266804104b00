#include "routing/forwarding/forwarding.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "routing/forwarding/demand_routes.hpp"
#include "routing/forwarding/dependencies.hpp"
#include "routing/forwarding/port_tables.hpp"

namespace loadline::routing {
namespace {

/// Cuts a walk that has come back to a router down to its first lap, and returns the loop's lowest router.
RouterId close_loop(const Topology& topology, Path& walk) {
  const auto leaves = [&](ChannelId channel) { return topology.channels()[channel].from; };
  const auto before_last = std::views::reverse(walk);
  const std::size_t lap =
      std::ranges::find(before_last, topology.channels()[walk.back()].to, leaves) - before_last.begin() + 1;
  const RouterId lowest = leaves(std::ranges::min(std::span(walk).last(lap), {}, leaves));
  while (walk.size() > lap && walk.back() == walk[walk.size() - 1 - lap]) walk.pop_back();
  return lowest;
}

template <class Visit>
void for_each_delivered(const Forwarding& forwarding, const Visit& visit) {
  if (forwarding.topology().terminals().empty()) return;
  DemandRoutes::of_all_pairs(forwarding).for_each([&](const Walk& walk) {
    if (walk.ending.arrives()) visit(walk.channels);
  });
}

class ForwardingRule final : public Rule {
 public:
  explicit ForwardingRule(std::shared_ptr<const Forwarding> forwarding) : forwarding_(std::move(forwarding)) {}

  void choose(const Head& head, const Congestion& /*congestion*/, Random& random, Route& route) const override {
    const std::uint32_t flows = forwarding_->traits().flows;
    forwarding_->route(head.sender, head.receiver, route.channels, flows > 1 ? random.below(flows) : 0);
    route.first_leg = route.channels.size();
    route.minimal = forwarding_->is_shortest(route.channels);
    route.provisional = false;
  }

  std::uint32_t longest() const override {
    if (forwarding_->traits().all_shortest) return forwarding_->shortest().minimal().longest();
    std::size_t hops = 0;
    for_each_delivered(*forwarding_, [&](const Path& route) { hops = std::max(hops, route.size()); });
    return hops;
  }

 private:
  std::shared_ptr<const Forwarding> forwarding_;
};

}  // namespace

Forwarding::Forwarding(const Topology& topology, Traits traits)
    : shortest_(topology, Routing::min, MinimalSet::shortest), traits_(traits) {}

std::vector<std::string> Forwarding::warnings() const {
  return tables() != nullptr ? tables()->warnings : std::vector<std::string>();
}

void Forwarding::require_trusted() const {
  if (tables() != nullptr && !tables()->contradiction.empty()) refuse("{}", tables()->contradiction);
}

Loss Forwarding::loss_at(RouterId router, TerminalId destination, std::uint32_t /*way*/) const {
  return router == topology().terminals()[destination].router ? Loss::none : Loss::no_path;
}

std::string Forwarding::describe(Ending ending, TerminalId destination) const {
  return fmt::format("no path leads from router {} to terminal {}; repair the network",
                     topology().router_name(ending.router), topology().terminal_name(destination));
}

Ending Forwarding::follow(TerminalId source, TerminalId destination, Path& path, std::uint32_t way) const {
  const auto channels = topology().channels();
  RouterId router = topology().terminals()[source].router;
  path.clear();
  if (source == destination) return {Loss::none, router};
  // Brent's method: a loop brings the walk back to the router where it stood at some power of two.
  for (RouterId marked = router;;) {
    const ChannelId channel = next(router, source, destination, way);
    if (channel == no_channel) return {loss_at(router, destination, way), router, way};
    path.push_back(channel);
    router = channels[channel].to;
    if (router == marked) return {Loss::loop, close_loop(topology(), path), way};
    if ((path.size() & (path.size() - 1)) == 0) marked = router;
  }
}

void Forwarding::route(TerminalId source, TerminalId destination, Path& path, std::uint32_t way) const {
  require_trusted();
  const Ending ending = follow(source, destination, path, way);
  if (ending.arrives()) return;
  refuse("the route from {} to {} does not arrive: {}", topology().terminal_name(source),
         topology().terminal_name(destination), describe(ending, destination));
}

std::uint32_t Forwarding::spread(TerminalId source, TerminalId destination, std::vector<Crossing>& crossings) const {
  thread_local Path path;
  std::size_t hops = 0;
  for (std::uint32_t way = 0; way < traits_.flows; ++way) {
    route(source, destination, path, way);
    for (const ChannelId channel : path) crossings.push_back({channel, 1.0 / traits_.flows});
    hops = std::max(hops, path.size());
  }
  return hops;
}

bool Forwarding::is_shortest(std::span<const ChannelId> route) const {
  if (traits_.all_shortest || route.size() < 2) return true;
  thread_local std::vector<double> chances;
  const auto channels = topology().channels();
  shortest_.minimal().lengths(channels[route.front()].from, channels[route.back()].to, chances);
  return route.size() < chances.size();
}

std::unique_ptr<const Rule> forwarding_rule(std::shared_ptr<const Forwarding> forwarding) {
  return std::make_unique<ForwardingRule>(std::move(forwarding));
}

std::unique_ptr<const VcPlan> forwarding_plan(const Forwarding& forwarding) {
  if (forwarding.traits().all_shortest) return leg_plan(forwarding.shortest());
  Dependencies dependencies(forwarding.topology());
  std::size_t hops = 0;
  for_each_delivered(forwarding, [&](const Path& route) {
    dependencies.add(route);
    hops = std::max(hops, route.size());
  });
  return dependencies.find_cycle().empty() ? single_class_plan() : hop_plan(hops);
}

}  // namespace loadline::routing
