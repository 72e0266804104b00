#include "latency/worms.hpp"

#include <numeric>
#include <utility>

#include "latency/sharing.hpp"

namespace loadline::latency {
namespace {

constexpr double settled_error = 2e-3;
/// Crowding further back than this counts as if it were this far back.
constexpr std::size_t most_hops_back = 32;
/// Routes through each link from which to take its `RouteEffects`, which are the costliest part of a round.
constexpr std::size_t enough_visits = 16;

struct Cycles {
  float mean = 0;
  float variance = 0;
};

/// The first two moments of the time for which a terminal is busy with one packet.
struct Service {
  double mean = 0;
  double square = 0;
};

/// The contention at one hop of a route.
struct HopContention {
  Levels joining;  ///< The crowding that no earlier link of the route has.
  Levels parting;  ///< The crowding that no later one has.
  float joined;    ///< The chance that any competing packet joins.
  float blocked;   ///< The chance that the head waits for a VC,
  float wait;      ///< and for how long, if so.
  float turn;      ///< Its wait for a cycle of the link.
};

/// exp(-crowding), to within 0.03 and at a fraction of its cost.
float chance_of_none(float crowding) { return 1 / (1 + crowding * (1 + crowding * (1 + crowding / 3) / 2)); }

/// The mean part of a competing packet's delay, which is uniform up to `most`, that is left once the tail has caught up
/// by `slack`. A competing packet that comes second finds the packet up to `stalls` later, which uses that much of the
/// slack.
float unabsorbed(float most, float slack, float stalls) {
  most = std::max(most, stalls + 1e-3F);
  const float left = std::max(0.0F, most - slack);
  const float other_first = left * left / (most * most);
  const float other_second =
      slack < stalls ? 1 - slack * slack / (stalls * most) : left * left / ((most - stalls) * most);
  return (other_first + other_second) / 2;
}

/// Follows the drawn packets, each stretched over its route, through links whose state the last round gave.
class WormholeModel {
 public:
  WormholeModel(const Plan& plan, double load)
      : plan_(plan),
        routes_(plan.routes),
        flits_(plan.fabric.router.packet_flits),
        buffer_share_(plan.fabric.router.buffer_flits / flits_),
        reach_(plan.fabric.reach()),
        head_stall_(plan.fabric.head_stall()),
        packet_rate_(load / flits_),
        allocation_(plan.start(load)),
        sharing_(plan),
        effects_(plan.links()) {
    double alone = 0;
    for (const Route& route : routes_.routes) alone += route.cycles_alone / routes_.routes.size();
    pair_delay_ = std::max(0.0, 2 * flits_ - alone);
    for (std::size_t hops = 0; hops <= most_hops_back; ++hops) {
      for (std::size_t level = 0; level + 1 < sharing_.levels(); ++level) {
        unabsorbed_[hops].set(level, unabsorbed(flits_ * sharing_.slowdown(level + 1) - alone,
                                                hops * plan.fabric.head_lag(), head_stall_ * reach_));
      }
    }
  }

  /// One round of the fixed point. False if a link, a queue for VCs or a source is overloaded, or `deadline` stops it.
  bool step(const Deadline& deadline) {
    if (!allocation_->update(sharing_.find_holding(effects_, *allocation_))) return false;
    if (std::ranges::max(allocation_->rates) * flits_ >= 1) return false;
    sharing_.find_crowding(*allocation_);
    return follow_routes(deadline);
  }

  const LatencyParts& parts() const { return parts_; }

 private:
  /// The cycles that a packet's flits take to pass one point. At each moment its slowest link sets their speed.
  Cycles passage(const Levels& crowding, float cycles_alone) const {
    float below = 0, speed = 0, time = 0;
    for (std::size_t level = 0; level < sharing_.levels(); ++level) {
      const float chance = level + 1 < sharing_.levels() ? std::exp(-crowding[level]) : 1;
      const float cycles = std::max(cycles_alone, flits_ * sharing_.slowdown(level));
      speed += (chance - below) / cycles;
      time += (chance - below) * cycles;
      below = chance;
    }
    // A competing packet overlaps a uniformly distributed part of the packet, which leaves 2/3 of a flit's variance.
    return {1 / speed, std::max(0.0F, time / speed - 1 / (speed * speed)) * 2 / 3};
  }

  void find_contention(std::span<const Hop> hops) {
    contention_.resize(hops.size());
    for (std::size_t at = 0; at < hops.size(); ++at) {
      const Hop& hop = hops[at];
      HopContention& contention = contention_[at];
      const float exposure = hop.other_senders / std::max(routes_.other_senders[hop.link], 1e-6F);
      const Levels crowding = sharing_.crowding(hop.link) * exposure;
      contention.joining = crowding * not_all(hop.shared_earlier);
      contention.parting = crowding * not_all(hop.shared_later);
      const Blocking& request = allocation_->blocking_of[hop.request];
      contention.joined = 1 - chance_of_none(contention.joining[0]);
      contention.blocked = request.blocked;
      contention.wait = request.wait;
      contention.turn = sharing_.moving(hop.link) * (1 - hop.same_input) / 2;
    }
  }

  /// The hops from `next` on that can hold up the link just before them.
  std::span<const HopContention> within_reach(std::size_t next) const {
    return std::span(contention_).subspan(next, std::min(reach_, contention_.size() - next));
  }

  /// The hop d ahead holds up all but the last d buffers of flits. Returns by how much that shortens the delays.
  float add_ahead(std::span<const HopContention> ahead, Levels& crowding) const {
    float part = 1, mean = 1e-20F, square = 0;
    for (const HopContention& contention : ahead) {
      part -= buffer_share_;
      crowding += contention.joining * part;
      mean += part * contention.joining[0];
      square += part * part * (3 - part) / 2 * contention.joining[0];
    }
    return square / mean;
  }

  /// For how long the head's waits stop the flits on the link before `ahead`. Flits that are `late` on that link, as
  /// they are with the chance that `crowding` gives, have left room in the buffers and go on until it is filled.
  Cycles stall(std::span<const HopContention> ahead, float late, float crowding) const {
    float clear = chance_of_none(crowding);
    float room = 1e-9F;
    Cycles stall;
    for (const HopContention& contention : ahead) {
      room += late * buffer_share_;
      const float felt = contention.blocked * contention.wait / (contention.wait + room);
      stall.mean += felt * contention.wait + (contention.turn + head_stall_) * clear;
      stall.variance += felt * (2 - felt) * contention.wait * contention.wait;
      const float now_crowded = clear * contention.joined;
      clear -= now_crowded;
      late += now_crowded * pair_delay_;
    }
    return stall;
  }

  /// Adds, for each link of the route, how its other links slow or stall the packet.
  void add_route_effects(const Route& route, float weight) {
    const auto hops = routes_.hops_of(route);
    Levels far;
    for (std::size_t at = 0; at < hops.size(); ++at) {
      if (at > most_hops_back) far += contention_[at - most_hops_back - 1].parting;
      Levels elsewhere = unabsorbed_[most_hops_back] * far;
      for (std::size_t back = 1; back <= std::min(at, most_hops_back); ++back) {
        elsewhere += unabsorbed_[back] * contention_[at - back].parting;
      }
      const LinkId link = hops[at].link;
      const float late = std::max(0.0F, sharing_.passage(link) - route.cycles_alone);
      RouteEffects& effect = effects_[link];
      effect.stalled += weight * stall(within_reach(at + 1), late, elsewhere[0] + sharing_.crowding(link)[0]).mean;
      add_ahead(within_reach(at + 1), elsewhere);
      effect.elsewhere += elsewhere * weight;
      effect.cycles_alone += weight * route.cycles_alone;
      effect.weight += weight;
    }
  }

  /// Adds the packet's time in the network.
  void deliver(const Route& route, float weight) {
    Levels crowding;
    float blocking = 0, turns = 0;
    std::size_t hops_left = contention_.size();
    for (const HopContention& contention : contention_) {
      crowding += unabsorbed_[std::min(--hops_left, most_hops_back)] * contention.parting;
      blocking += contention.blocked * contention.wait;
      turns += contention.turn;
    }
    const float late = std::max(0.0F, passage(crowding, route.cycles_alone).mean - route.cycles_alone);
    parts_.transmission += weight * (route.cycles_alone - 1);
    parts_.blocking += weight * blocking;
    parts_.multiplexing += weight * (turns + late);
  }

  /// Adds the time for which the packet keeps its terminal busy.
  void send(const Route& route, float weight, Service& service) const {
    Levels ahead{};
    const float shortening = add_ahead(within_reach(0), ahead);
    const Cycles sending = passage(ahead, route.cycles_alone);
    const Cycles stalled = stall(within_reach(0), 0, 0);
    // The terminal's own link returns credits sooner than a channel, which hides one of the head's stalls.
    const double mean = sending.mean + std::max(0.0F, stalled.mean - (route.hop_count <= reach_ ? head_stall_ : 0));
    service.mean += weight * mean;
    service.square += weight * (mean * mean + shortening * sending.variance + stalled.variance);
  }

  double odds_of(const Route& route) const {
    double odds = 1;
    for (const Hop& hop : routes_.hops_of(route)) odds *= allocation_->blocking_of[hop.request].odds;
    return odds + 1e-300;
  }

  bool follow_routes(const Deadline& deadline) {
    std::ranges::fill(effects_, RouteEffects{});
    parts_ = {};
    const auto sent = plan_.demand.sent();
    const double all_sent = std::accumulate(sent.begin(), sent.end(), 0.0);
    const std::size_t stride = std::clamp<std::size_t>(routes_.hops.size() / (enough_visits * effects_.size()), 1, 4);
    std::vector<double> odds(routes_.per_sender);
    for (std::size_t first = 0; first < routes_.routes.size(); first += routes_.per_sender) {
      if (deadline.should_stop()) return false;
      const auto own = std::span(routes_.routes).subspan(first, routes_.per_sender);
      const TerminalId source = own.front().source;
      const double share = plan_.orbits.shifts().size() * sent[source] / all_sent;
      std::ranges::transform(own, odds.begin(), [&](const Route& route) { return odds_of(route); });
      const double all_odds = std::accumulate(odds.begin(), odds.end(), 0.0);
      Service service;
      for (std::size_t index = 0; index < own.size(); ++index) {
        const float weight = odds[index] / all_odds * share;
        find_contention(routes_.hops_of(own[index]));
        if (index % stride == stride / 2) add_route_effects(own[index], weight);
        deliver(own[index], weight);
        send(own[index], weight, service);
      }
      // Pollaczek and Khinchine's formula, for arrivals that come at whole cycles.
      const double rate = packet_rate_ * sent[source] / std::ceil(plan_.fabric.capacity(plan_.fabric.ejection(source)));
      const double busy = rate * service.mean / share;
      if (!(busy < 1)) return false;
      parts_.source_wait += rate * (service.square - service.mean) / (2 * (1 - busy));
    }
    return true;
  }

  const Plan& plan_;
  const Routes& routes_;
  float flits_;
  float buffer_share_;  // Of a packet.
  std::size_t reach_;
  float head_stall_;
  float pair_delay_ = 0;  // What two packets lose that share a link from end to end.
  double packet_rate_;
  std::array<Levels, most_hops_back + 1> unabsorbed_;  // By the hops since the competing packets parted.
  std::unique_ptr<Allocation> allocation_;
  Sharing sharing_;
  std::vector<RouteEffects> effects_;      // For each link.
  std::vector<HopContention> contention_;  // For each hop of the current route.
  LatencyParts parts_;
};

}  // namespace

LatencyPoint solve_point(const Plan& plan, double load, const Deadline& deadline, int most_rounds) {
  WormholeModel model(plan, load);
  double latency = 0, change = 0;
  for (int round = 0; round < most_rounds; ++round) {
    if (!model.step(deadline))
      return {load, deadline.should_stop() ? LatencyStatus::stopped : LatencyStatus::saturated};
    const double last_change = std::exchange(change, std::abs(model.parts().total() - latency));
    latency = model.parts().total();
    // The changes shrink geometrically, so this one and all that follow add up to change / (1 - change / last_change).
    // One small change may be only a turning point, so the last must be small too.
    const double allowed = settled_error * latency;
    const bool settled = change * last_change <= allowed * (last_change - change) && last_change <= 2 * allowed;
    if (settled || std::max(change, last_change) < allowed / 100) return {load, LatencyStatus::stable, model.parts()};
  }
  return {load, LatencyStatus::unconverged};
}

}  // namespace loadline::latency
