// A move changes one router's next hop to one target, and carries along everything that reaches the router for it.
// The cost has three parts: a high power of each channel's utilisation, the expected collisions under a random
// permutation, and the turns that the order of the channels forbids.
#include "analysis/improve/route_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/improve/channel_order.hpp"

namespace loadline::analysis {
namespace {

// Prices are in units of the congestion cost of an average route from one router to one terminal.
constexpr double forbidding_price = 1e12;
/// What a switch sends, where an average router with terminals sends 1.
constexpr double switch_senders = 0.01;
constexpr double negligible_senders = 1e-6;

class RouteAnnealer {
 public:
  RouteAnnealer(const routing::DemandRoutes& traffic, std::span<const RouteTarget> targets, const NextHops& start,
                const RouteRules& rules, const Search& search)
      : traffic_(traffic),
        topology_(traffic.forwarding().topology()),
        targets_(targets),
        start_(start),
        rules_(rules),
        search_(search),
        random_(search.seed, rules.relaxes ? 1 : 0),
        order_(topology_, !rules.keeps_start),
        hops_(start),
        routers_(topology_.routers()) {
    for (const Channel& channel : topology_.channels())
      channels_.push_back({channel.from, channel.to, 1 / channel.capacity});
    for (RouterId router = 0; router < routers_.size(); ++router) leaves_ += traffic.slots().on(router).empty() ? 0 : 1;
    const auto terminals = static_cast<double>(topology_.terminals().size());
    for (RouterId router = 0; router < routers_.size(); ++router) {
      const double share = static_cast<double>(traffic.slots().on(router).size()) * leaves_ / terminals;
      routers_[router].own_senders = std::max(share, rules.keeps_start ? 0 : switch_senders);
      routers_[router].first_channel = *topology_.channels_from(router).begin();
    }
    double total = 0;
    for (TerminalId terminal = 0; terminal < terminals; ++terminal)
      traffic.sources_of(terminal, [&](RouterId /*router*/, double rate) { total += rate; });
    routes_ = leaves_ * terminals;
    senders_per_traffic_ = total > 0 ? routes_ / total : 0;
  }

  FoundRoutes run() && {
    for (std::size_t target = 0; target < targets_.size(); ++target) {
      check_stop();
      open(target);
      close(true);
    }
    if (rules_.keeps_start) order_.sort_topologically();
    for (int pass = 0; pass < 8; ++pass) order_.adapt(tie_noise, random_);
    keep_if_best();

    // A sweep prices every channel for every target.
    const double affordable =
        (rules_.relaxes ? 1e8 : 4e7) / static_cast<double>(targets_.size()) / static_cast<double>(channels_.size() + 1);
    const int sweeps = static_cast<int>(std::ceil(search_.effort * std::clamp(affordable, 5.0, 1000.0)));
    for (int sweep = 0; sweep < sweeps && !channels_.empty(); ++sweep) {
      // Without tables to show, a search that is told to stop goes straight to the sweep that removes credit loops.
      const bool must_stop = search_.deadline.should_stop();
      if (must_stop && (!best_.hops.empty() || rules_.keeps_start)) break;
      set_prices(must_stop ? 1 : (sweep + 1.0) / sweeps);
      order_.clear_weights();
      for (std::size_t target = 0; target < targets_.size(); ++target) {
        if (!best_.hops.empty() && search_.deadline.should_stop()) return std::move(best_);
        check_stop();
        reroute(target, sweep % 4 == 0);
      }
      for (int pass = 0; pass < 3; ++pass) order_.adapt(order_noise_, random_);
      keep_if_best();
      search_.deadline.progress(
          fmt::format("sweep {} of {}: fabric throughput {:.4g}", sweep + 1, sweeps, 1 / best_.peak));
    }
    return std::move(best_);
  }

 private:
  static constexpr double tie_noise = negligible_senders;

  struct Mass {
    double traffic = 0;
    double senders = 0;
  };
  struct ChannelState {
    RouterId from = 0;
    RouterId to = 0;
    double per_capacity = 1;
    Mass load;  ///< Its senders leave out those of the open target.
  };
  struct RouterState {
    ChannelId first_channel = 0;
    ChannelId next = no_channel;  ///< To the open target, as is `through`.
    Mass through;
    double own_senders = 0;
    double own_traffic = 0;
    bool arrives = false;
  };

  double peak() const {
    double most = 0;
    for (const ChannelState& channel : channels_) most = std::max(most, channel.load.traffic * channel.per_capacity);
    return most;
  }

  void keep_if_best() {
    // Later routes have fewer collisions, but changes that gain nothing are not worth making to a running fabric.
    const double margin = rules_.most_changes ? 1 - 1e-9 : 1 + 1e-9;
    if (peak() > best_.peak * margin || changes_ > rules_.most_changes.value_or(SIZE_MAX)) return;
    if (order_.forbidden_weight() == 0) best_ = {hops_, peak(), changes_};
  }

  /// What one more flow of a random permutation loses on the channel, and takes from the others.
  double collisions(const ChannelState& channel) const {
    constexpr double any_hop = 0.02;
    return channel.load.senders / leaves_ * channel.per_capacity + std::max(0.0, channel.per_capacity - 1) / 2 +
           any_hop;
  }

  double congestion(const ChannelState& channel, double more) const {
    return squared((channel.load.traffic + more) * channel.per_capacity * per_peak_, squarings_);
  }

  void set_prices(double progress) {
    // Credit loops are allowed for the first part of a search that relaxes. The power then rises from 8 to 32.
    const double relaxed_part = rules_.relaxes ? 0.85 : 0;
    if (progress < relaxed_part) {
      const double early = progress / relaxed_part;
      turn_price_ = scheduled(1, 30, early);
      order_noise_ = scheduled(3, 0.3, early) * routes_ / leaves_ / leaves_;
      noise_ = scheduled(3, 0.3, early);
      squarings_ = 2;
    } else {
      const double late = (progress - relaxed_part) / (1 - relaxed_part);
      turn_price_ = forbidding_price;
      order_noise_ = tie_noise;
      noise_ = rules_.most_changes ? 0 : scheduled(0.3, 0.01, late);
      squarings_ = std::min(5, 3 + static_cast<int>(3 * late));
    }
    change_price_ = rules_.most_changes ? scheduled(routes_, 0.05, progress) : 0;
    per_peak_ = peak() > 0 ? 1 / peak() : 1;
    double congested = 0;
    double colliding = 0;
    for (const ChannelState& channel : channels_) {
      congested += congestion(channel, 0);
      colliding += channel.load.senders * collisions(channel);
    }
    congestion_price_ = congested > 0 ? routes_ / (congested * (1 << squarings_)) : 0;
    collision_price_ = colliding > 0 ? routes_ / colliding : 1;
  }

  double turn_weight(Mass mass) const {
    return mass.senders < negligible_senders ? 0 : (mass.senders + mass.traffic * senders_per_traffic_) / 2;
  }

  std::uint8_t hop_of(RouterId router, ChannelId channel) const {
    return channel == no_channel ? no_hop : channel - routers_[router].first_channel;
  }
  std::size_t entry(RouterId router) const { return open_ * routers_.size() + router; }

  void set_next(RouterId router, ChannelId channel) {
    const std::uint8_t hop = hop_of(router, channel);
    changes_ += hop != start_[entry(router)] ? 1 : 0;
    changes_ -= std::exchange(hops_[entry(router)], hop) != start_[entry(router)] ? 1 : 0;
    routers_[router].next = channel;
  }

  /// Makes `target` the one whose routes are in `routers_`.
  void open(std::size_t target) {
    open_ = target;
    const RouteTarget& own = targets_[target];
    const bool counts = !rules_.keeps_start || own.kind != RouteTarget::Kind::service;
    senders_scale_ = !counts ? 0 : own.kind == RouteTarget::Kind::terminal ? 1 : switch_senders;
    for (RouterId router = 0; router < routers_.size(); ++router) {
      const std::uint8_t hop = hops_[entry(router)];
      routers_[router].next = hop == no_hop ? no_channel : routers_[router].first_channel + hop;
      routers_[router].own_traffic = 0;
    }
    if (own.kind == RouteTarget::Kind::terminal)
      traffic_.sources_of(own.terminal, [&](RouterId router, double rate) { routers_[router].own_traffic += rate; });
    gather();
  }

  /// Lists the routers so that each comes after its next hop, and adds up what passes through each. A router whose
  /// route does not arrive joins the nearest route that does.
  void gather() {
    for (RouterState& router : routers_) {
      router.through = {router.own_traffic, router.own_senders * senders_scale_};
      router.arrives = false;
    }
    const auto arrive = [&](RouterId router) {
      routers_[router].arrives = true;
      nearest_first_.push_back(router);
    };
    nearest_first_.clear();
    set_next(targets_[open_].router, no_channel);
    arrive(targets_[open_].router);
    std::vector<RouterId> chain;
    const auto follow = [&](RouterId router) {
      chain.clear();
      for (; !routers_[router].arrives; router = channels_[routers_[router].next].to) {
        if (routers_[router].next == no_channel || chain.size() == routers_.size()) return;
        chain.push_back(router);
      }
      std::ranges::for_each(std::views::reverse(chain), arrive);
    };
    for (RouterId router = 0; router < routers_.size(); ++router) follow(router);
    for (std::size_t done = 0; done < nearest_first_.size() && nearest_first_.size() < routers_.size(); ++done) {
      const RouterId near = nearest_first_[done];
      for (const ChannelId channel : order_.entering(near)) {
        const RouterId far = channels_[channel].from;
        follow(far);
        if (routers_[far].arrives) continue;
        set_next(far, channel);
        arrive(far);
      }
    }
    for (const RouterId router : std::views::reverse(sources())) {
      Mass& onward = routers_[channels_[routers_[router].next].to].through;
      onward.traffic += routers_[router].through.traffic;
      onward.senders += routers_[router].through.senders;
    }
  }

  std::span<const RouterId> sources() const { return std::span(nearest_first_).subspan(1); }

  void add_loads(double traffic_sign, double senders_sign) {
    for (const RouterId id : sources()) {
      const RouterState& router = routers_[id];
      channels_[router.next].load.traffic += traffic_sign * router.through.traffic;
      channels_[router.next].load.senders += senders_sign * router.through.senders;
    }
  }

  void close(bool is_new) {
    add_loads(is_new ? 1 : 0, 1);
    for (const RouterId id : sources()) {
      const ChannelId second = routers_[channels_[routers_[id].next].to].next;
      if (second != no_channel) order_.add_weight(routers_[id].next, second, turn_weight(routers_[id].through));
    }
  }

  bool has_forbidden_turn() const {
    return std::ranges::any_of(sources(), [&](RouterId id) {
      const ChannelId second = routers_[channels_[routers_[id].next].to].next;
      return second != no_channel && !order_.allows(routers_[id].next, second) && turn_weight(routers_[id].through) > 0;
    });
  }

  void reroute(std::size_t target, bool with_switches) {
    open(target);
    add_loads(0, -1);
    const auto move_all = [&](double least_senders) {
      for (const RouterId router : sources()) {
        if (routers_[router].through.senders >= least_senders) move(router);
      }
    };
    move_all(with_switches ? negligible_senders : 10 * switch_senders);
    for (int attempt = 0; attempt < 4 && turn_price_ == forbidding_price && has_forbidden_turn(); ++attempt) {
      if (attempt == 3 && !rules_.keeps_start) {
        route_by_order();
        move_all(negligible_senders);
      }
      move_all(negligible_senders);
    }
    close(false);
  }

  /// Gives each router the last channel in the order that leads to a router which already has one.
  void route_by_order() {
    add_loads(-1, 0);
    for (const RouterId router : sources()) set_next(router, no_channel);
    const RouterId home = targets_[open_].router;
    const auto is_routed = [&](RouterId router) { return router == home || routers_[router].next != no_channel; };
    for (const ChannelId id : order_.descending()) {
      if (!is_routed(channels_[id].from) && is_routed(channels_[id].to)) set_next(channels_[id].from, id);
    }
    gather();
    add_loads(1, 0);
  }

  void carry(ChannelId channel, Mass mass, double sign) {
    for (; channel != no_channel; channel = routers_[channels_[channel].to].next) {
      channels_[channel].load.traffic += sign * mass.traffic;
      Mass& onward = routers_[channels_[channel].to].through;
      onward.traffic += sign * mass.traffic;
      onward.senders += sign * mass.senders;
    }
  }

  /// `cost` plus that of sending `mass` on from `channel`. Infinite for a loop, or once it passes `limit`.
  double route_cost(ChannelId channel, Mass mass, double cost, double limit) const {
    const RouterId origin = channels_[channel].from;
    const double forbidden = turn_price_ * turn_weight(mass);
    while (cost < limit && channels_[channel].to != origin) {
      const ChannelState& own = channels_[channel];
      const ChannelId second = routers_[own.to].next;
      cost += congestion_price_ * (congestion(own, mass.traffic) - congestion(own, 0)) +
              collision_price_ * mass.senders * collisions(own);
      if (second == no_channel) return cost;
      if (!order_.allows(channel, second)) cost += forbidden;
      channel = second;
    }
    return HUGE_VAL;
  }

  void move(RouterId router) {
    const Mass mass = routers_[router].through;
    const ChannelId present = routers_[router].next;
    feeders_.clear();
    for (const ChannelId id : order_.entering(router)) {
      const RouterState& before = routers_[channels_[id].from];
      if (before.next == id) feeders_.emplace_back(id, turn_price_ * turn_weight(before.through));
    }
    // A router that no traffic passes is priced as if some did, since a later move may send some its way.
    Mass priced = mass;
    if (senders_per_traffic_ > 0)
      priced.traffic = std::max(mass.traffic, std::min(mass.senders, switch_senders) / senders_per_traffic_);
    const double noise = noise_ * std::min(1.0, mass.senders);
    const std::uint8_t original = start_[entry(router)];
    const bool may_change = hop_of(router, present) != original || changes_ < rules_.most_changes.value_or(SIZE_MAX);

    carry(present, mass, -1);
    ChannelId chosen = present;
    double least = HUGE_VAL;
    const auto consider = [&](ChannelId channel) {
      double cost = noise * random_.unit() + (hop_of(router, channel) == original ? 0 : change_price_);
      for (const auto& [feeder, price] : feeders_) cost += order_.allows(feeder, channel) ? 0 : price;
      cost = route_cost(channel, priced, cost, least);
      if (cost < least) std::tie(least, chosen) = std::pair(cost, channel);
    };
    consider(present);
    for (const ChannelId channel : topology_.channels_from(router)) {
      if (may_change && channel != present) consider(channel);
    }
    set_next(router, chosen);
    carry(chosen, mass, 1);
  }

  const routing::DemandRoutes& traffic_;
  const Topology& topology_;
  std::span<const RouteTarget> targets_;
  const NextHops& start_;
  RouteRules rules_;
  const Search& search_;
  Random random_;
  ChannelOrder order_;
  NextHops hops_;
  std::size_t changes_ = 0;
  FoundRoutes best_;

  std::vector<RouterState> routers_;
  std::vector<ChannelState> channels_;
  double leaves_ = 0;  ///< The routers that have terminals.
  double routes_ = 0;  ///< From each of those to each terminal.
  double senders_per_traffic_ = 0;

  std::size_t open_ = 0;
  double senders_scale_ = 1;
  std::vector<RouterId> nearest_first_;
  std::vector<std::pair<ChannelId, double>> feeders_;

  int squarings_ = 2;
  double per_peak_ = 1;
  double congestion_price_ = 0;
  double collision_price_ = 0;
  double turn_price_ = 0;
  double change_price_ = 0;
  double noise_ = 0;
  double order_noise_ = 0;
};

}  // namespace

FoundRoutes search_routes(const routing::DemandRoutes& traffic, std::span<const RouteTarget> targets,
                          const NextHops& start, const RouteRules& rules, const Search& search) {
  return RouteAnnealer(traffic, targets, start, rules, search).run();
}

}  // namespace loadline::analysis
