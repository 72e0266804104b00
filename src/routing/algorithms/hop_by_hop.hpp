#pragma once

#include <cmath>

#include "routing/algorithms/cost.hpp"
#include "routing/algorithms/definitions.hpp"

// What the routings share whose every router picks the next channel.
namespace loadline::routing {

/// The best way from each router to each that has terminals: the fewest global hops, and then the fewest hops.
class WayTable {
 public:
  struct Way {
    static constexpr std::uint8_t none = 255;
    std::uint8_t globals = none;
    std::uint8_t hops = none;

    bool exists() const { return hops != none; }
    Way after_hop(bool global) const { return {std::uint8_t(globals + (global ? 1 : 0)), std::uint8_t(hops + 1)}; }
    auto operator<=>(const Way&) const = default;
  };

  /// Channels of `global_class` are global. Throws InputError if the table does not fit in memory, and Stopped.
  explicit WayTable(const Topology& topology, int global_class = -1);

  bool has_terminals(RouterId router) const { return !rows_[router].empty(); }
  /// From each router; empty unless the destination has terminals.
  std::span<const Way> toward(RouterId destination) const { return rows_[destination]; }
  /// The most hops of any way from this router.
  std::uint32_t longest_from(RouterId router) const { return longest_[router]; }

 private:
  std::vector<std::vector<Way>> rows_;
  std::vector<std::uint8_t> longest_;
};

/// Keeps the channel of the least cost, to which the bias is added if it is a detour. Ties go minimal, and are then
/// drawn.
class LightestChannel {
 public:
  /// What a cost may read of a single channel. `hops` counts those that are left by way of it.
  static constexpr CandidateReadings readings{.hops = 1, .minimal = 1, .queue = 1, .credits = 1};

  LightestChannel(const Cost& cost, double bias, const Congestion& congestion, Random& random, Route& route)
      : reads_(cost.reads), evaluate_(cost.in(route)), bias_(bias), congestion_(congestion), random_(random) {}

  void consider(ChannelId channel, std::uint32_t hops_left, bool detour) {
    const CandidateReadings seen{.hops = static_cast<double>(hops_left),
                                 .minimal = detour ? 0.0 : 1.0,
                                 .queue = reads_.queue != 0 ? congestion_.queued({&channel, 1}) : 0,
                                 .credits = reads_.credits != 0 ? congestion_.credits_in_use(channel) : 0};
    const std::pair weight(Cost::checked(evaluate_(seen), seen) + (detour ? bias_ : 0), detour);
    if (weight > least_) return;
    ties_ = weight < least_ ? 1 : ties_ + 1;
    least_ = weight;
    if (ties_ == 1 || random_.below(ties_) == 0) channel_ = channel;
  }
  /// Makes it the whole of `route`, to be decided again at the next router unless that is the destination.
  void take(const Topology& topology, const Head& head, Route& route) const;

 private:
  const CandidateReadings& reads_;
  const CostFunction& evaluate_;
  double bias_;
  const Congestion& congestion_;
  Random& random_;
  std::pair<double, bool> least_{HUGE_VAL, true};
  std::uint32_t ties_ = 0;
  ChannelId channel_ = no_channel;
};

/// Throws InputError if a minimal set was named, for such a routing has its own.
void require_own_minimal_paths(const Paths& paths);

/// What `par` is on a Dragonfly+.
std::unique_ptr<const Rule> dragonfly_plus_rule(const Paths& paths, double bias, const Cost& cost);
std::unique_ptr<const VcPlan> dragonfly_plus_plan(const Paths& paths);

}  // namespace loadline::routing
