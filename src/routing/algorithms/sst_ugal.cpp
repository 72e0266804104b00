// The UGAL of SST's merlin on a dragonfly.
#include "routing/algorithms/definitions.hpp"

namespace loadline::routing {
namespace {

/// It compares the flits that have crossed the switch toward each candidate's first channel, in the packet's class.
class MerlinRule final : public Rule {
 public:
  MerlinRule(const Paths& paths, double bias) : paths_(paths), threshold_(merlins_threshold + bias) {}

  void choose(const Head& head, const Congestion& congestion, Random& random, Route& route) const override {
    if (!route.scratch.has_value()) route.scratch = Route();
    auto& detour = std::any_cast<Route&>(route.scratch);
    route.channels.clear();
    route.provisional = false;
    bool detours = false;
    if (head.hops == 0) {
      paths_.minimal().sample(head.router, head.destination, random, route.channels);
      detour.channels.clear();
      const bool has_detour = !paths_.detours()->draw(head.router, head.destination, random, detour.channels).minimal;
      // Both take one local channel to a router that owns both global links, and which compares them again.
      route.provisional = has_detour && route.channels[0] == detour.channels[0] && route.channels.size() > 1 &&
                          !is_global(route.channels[0]) && is_global(route.channels[1]) &&
                          is_global(detour.channels[1]);
      const double lead = minimal_lead(head, congestion, route, detour);
      detours = has_detour && !route.provisional && (lead < 0 || (lead == 0 && random.below(2) == 0));
    } else {
      detour.channels.assign(head.planned.begin(), head.planned.end());
      draw_by_own_link(head, random, route.channels);
      detours = route.channels.empty() || minimal_lead(head, congestion, route, detour) < 0;
    }
    // A packet that will decide again carries the detour, which is all that the next router cannot draw for itself.
    if (detours || route.provisional) route.channels.swap(detour.channels);
    route.first_leg = route.channels.size();
    route.minimal = !detours;
  }

  std::uint32_t longest() const override {
    return std::max(paths_.detours()->longest(), paths_.minimal().longest() + 1);
  }
  Sight sight() const override { return {.class_queues = true, .at_front = true}; }

 private:
  static constexpr double merlins_threshold = 50;  // Flits.

  bool is_global(ChannelId id) const {
    const Channel& channel = paths_.topology().channels()[id];
    return !in_one_group(paths_.topology(), channel.from, channel.to);
  }

  double minimal_lead(const Head& head, const Congestion& congestion, const Route& minimal, const Route& detour) const {
    return 2 * congestion.class_queued(detour, head.hops) + threshold_ - congestion.class_queued(minimal, head.hops);
  }

  // One of the minimal paths that start with a global link, if failures have left any.
  void draw_by_own_link(const Head& head, Random& random, Path& path) const {
    std::vector<ChancePath> listed;
    paths_.minimal().list(head.router, head.destination, listed);
    std::erase_if(listed, [&](const ChancePath& one) { return !is_global(one.channels.front()); });
    if (!listed.empty()) path = listed[random.below(listed.size())].channels;
  }

  Paths paths_;
  double threshold_;
};

/// A packet starts in class 0 and takes the next class after each global hop. A detour inside a group takes the last
/// class for its second hop.
class GlobalHopPlan final : public VcPlan {
 public:
  explicit GlobalHopPlan(const Topology& dragonfly) {
    for (const Channel& channel : dragonfly.channels())
      is_global_.push_back(!in_one_group(dragonfly, channel.from, channel.to));
  }

  std::uint32_t classes(ChannelId channel) const override { return is_global_[channel] != 0 ? 2 : 3; }
  void assign(const Route& route, std::uint32_t /*hops*/, std::uint16_t* classes) const override {
    std::uint16_t crossed = 0;
    for (std::size_t hop = 0; hop < route.channels.size(); ++hop) {
      classes[hop] = crossed;
      crossed += is_global_[route.channels[hop]];
    }
    if (crossed == 0 && route.channels.size() == 2) classes[1] = 2;
  }

 private:
  std::vector<std::uint8_t> is_global_;
};

}  // namespace

Definition sst_ugal_routing() {
  const auto make = [](const Settings& /*keys*/) {
    const Routing through_groups("ugal:via=groups");
    Algorithm algorithm = through_groups.algorithm();
    algorithm.chooser = Chooser::routers_on_the_way;
    algorithm.stand_in = through_groups;
    algorithm.rule = [](const Paths& paths, double bias) { return std::make_unique<MerlinRule>(paths, bias); };
    algorithm.vc_plan = [](const Paths& paths) -> std::unique_ptr<const VcPlan> {
      if (paths.minimal().traits().form != MinimalPaths::Traits::Form::hierarchical)
        return hop_plan(MerlinRule(paths, 0).longest());
      return std::make_unique<GlobalHopPlan>(paths.topology());
    };
    return algorithm;
  };
  return {.name = "sst-ugal",
          .summary = "the UGAL of SST's merlin, which decides again at the router that owns both global links",
          .networks = {[](const TopologyParts& network) { return network.group_size > 0; }, "a dragonfly"},
          .make = make,
          .is_textbook = false};
}

}  // namespace loadline::routing
