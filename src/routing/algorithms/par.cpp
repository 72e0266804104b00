// Progressive adaptive routing: UGAL-L, decided again at the second router of the source's group.
#include "core/error.hpp"
#include "routing/algorithms/hop_by_hop.hpp"

namespace loadline::routing {
namespace {

bool in_one_group(const Topology& dragonfly, RouterId first, RouterId second) {
  return first / dragonfly.parts().group_size == second / dragonfly.parts().group_size;
}

bool is_dragonfly_plus(const TopologyParts& network) { return network.family == "dragonfly+"; }

class ProgressiveRule final : public LocalRule {
 public:
  ProgressiveRule(const Paths& paths, double bias, Signal signal)
      : LocalRule(paths, bias, signal), topology_(paths.topology()) {}

  void choose(const Head& head, const Congestion& congestion, Random& random, Route& route) const override {
    LocalRule::choose(head, congestion, random, route);
    route.provisional = head.hops == 0 && route.minimal && route.channels.size() > 1 &&
                        in_one_group(topology_, head.router, topology_.channels()[route.channels[0]].to) &&
                        !in_one_group(topology_, head.router, head.destination);
  }
  std::uint32_t longest() const override { return LocalRule::longest() + 1; }

 private:
  Topology topology_;
};

/// A first hop that may yet be regretted has a class of its own, which no packet comes back to.
class ProgressivePlan final : public VcPlan {
 public:
  explicit ProgressivePlan(const Paths& paths) : topology_(paths.topology()), legs_(leg_plan(paths)) {}

  std::uint32_t classes(ChannelId channel) const override {
    const Channel& ends = topology_.channels()[channel];
    return legs_->classes(channel) + (in_one_group(topology_, ends.from, ends.to) ? 1 : 0);
  }
  void assign(const Route& route, std::uint32_t hops, std::uint16_t* classes) const override {
    legs_->assign(route, hops, classes);
    if (route.provisional) classes[0] = legs_->classes(route.channels[0]);
  }

 private:
  Topology topology_;
  std::unique_ptr<const VcPlan> legs_;
};

}  // namespace

Definition par_routing() {
  const auto make = [](const Settings& keys) {
    Algorithm algorithm = local_ugal_algorithm(keys);
    algorithm.rule = [keys](const Paths& paths, double bias) -> std::unique_ptr<const Rule> {
      const Signal signal = signal_in(keys);
      if (!is_dragonfly_plus(paths.topology().parts())) return std::make_unique<ProgressiveRule>(paths, bias, signal);
      for (const Parameter& key : keys.parameters()) {
        if (key.name == "signal" || !keys.given(key.name)) continue;
        refuse("par: on a Dragonfly+ it draws no paths, so {} means nothing; leave it out, or use ugal-l", key.name);
      }
      return dragonfly_plus_rule(paths, bias, signal);
    };
    algorithm.vc_plan = [](const Paths& paths) -> std::unique_ptr<const VcPlan> {
      if (is_dragonfly_plus(paths.topology().parts())) return dragonfly_plus_plan(paths);
      return std::make_unique<ProgressivePlan>(paths);
    };
    return algorithm;
  };
  return {
      .name = "par",
      .summary = "progressive adaptive routing on dragonflies and Dragonfly+",
      .keys = ugal_keys() + std::vector{signal_key()},
      .networks = {[](const TopologyParts& network) { return network.group_size > 0 || is_dragonfly_plus(network); },
                   "a dragonfly or a Dragonfly+"},
      .make = make};
}

}  // namespace loadline::routing
