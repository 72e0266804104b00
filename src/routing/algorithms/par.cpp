// Progressive adaptive routing: UGAL-L, decided again at the second router of the source's group.
#include "core/error.hpp"
#include "routing/algorithms/hop_by_hop.hpp"

namespace loadline::routing {
namespace {

bool is_dragonfly_plus(const TopologyParts& network) { return network.family == "dragonfly+"; }

/// A first hop that may be followed by a second decision has a class of its own, which no packet comes back to.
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
    algorithm.rule = [keys, cost = cost_in(keys)](const Paths& paths, double bias) {
      if (!is_dragonfly_plus(paths.topology().parts()))
        return cost_rule(paths, bias, cost, keys.integer("delay"), true);
      for (const Parameter& key : ugal_keys()) {
        if (!keys.given(key.name)) continue;
        refuse("par: on a Dragonfly+ it draws no paths, so {} means nothing; leave it out, or use ugal-l", key.name);
      }
      for (const auto& [name, reading, help] : reading_choices) {
        if (cost.reads.*reading == 0 || LightestChannel::readings.*reading != 0) continue;
        refuse(
            "par: on a Dragonfly+ it compares channels and not paths, so a cost has no {}; use hops, minimal, queue "
            "and credits, or use ugal-l",
            name);
      }
      return dragonfly_plus_rule(paths, bias, cost);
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
      .keys = ugal_keys() + std::vector{signal_key(), cost_key(), delay_key()},
      .networks = {[](const TopologyParts& network) { return network.group_size > 0 || is_dragonfly_plus(network); },
                   "a dragonfly or a Dragonfly+"},
      .make = make};
}

}  // namespace loadline::routing
