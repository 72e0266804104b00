// Progressive adaptive routing on a Dragonfly+. The source's leaf, its spine and the spine of a third group may each
// turn a packet aside, so its path is LGL, LGGL or LGLLGL in local and global hops.
#include "routing/algorithms/hop_by_hop.hpp"

namespace loadline::routing {
namespace {

constexpr int global_link_class = 1;

bool is_global_link(const Channel& channel) { return channel.link_class == global_link_class; }

class LeafSpineRule final : public Rule {
 public:
  LeafSpineRule(const Paths& paths, double bias, Cost cost)
      : topology_(paths.topology()), ways_(topology_, global_link_class), bias_(bias), cost_(std::move(cost)) {
    require_own_minimal_paths(paths);
    // The last detour ends at a spine after two hops, or at a leaf after three.
    for (RouterId router = 0; router < topology_.routers(); ++router) {
      longest_ = std::max(longest_, (is_leaf(router) ? 3 : 2) + ways_.longest_from(router));
    }
  }

  void choose(const Head& head, const Congestion& congestion, Random& random, Route& route) const override {
    const auto ways = ways_.toward(head.destination);
    const WayTable::Way own = ways[head.router];
    const auto may_turn_to = [&](const Channel& channel) {
      if (head.hops > 2 || own.globals == 0 || ways[channel.to].globals > own.globals) return false;
      return head.hops == 0 || (head.hops == 1 ? is_global_link(channel) : is_leaf(channel.to));
    };
    const auto channels = topology_.channels();
    const auto exits = topology_.channels_from(head.router);
    // A leaf that picks a spine with no link to the destination's group has picked a way through a third group.
    const bool must_leave =
        head.hops == 1 && std::ranges::any_of(exits, [&](ChannelId id) { return may_turn_to(channels[id]); });
    LightestChannel lightest(cost_, bias_, congestion, random, route);
    for (const ChannelId id : exits) {
      const WayTable::Way beyond = ways[channels[id].to];
      const bool best = beyond.exists() && beyond.after_hop(is_global_link(channels[id])) == own;
      if (may_turn_to(channels[id]) || (best && !must_leave)) lightest.consider(id, 1 + beyond.hops, !best);
    }
    lightest.take(topology_, head, route);
  }
  std::uint32_t longest() const override { return longest_; }
  Sight sight() const override { return cost_.sight(); }

  bool is_leaf(RouterId router) const { return ways_.has_terminals(router); }

  /// Whether every path still has one of the three shapes, whatever has failed.
  bool keeps_its_shapes() const {
    for (const Channel& channel : topology_.channels()) {
      const int leaves = (is_leaf(channel.from) ? 1 : 0) + (is_leaf(channel.to) ? 1 : 0);
      if (leaves != (is_global_link(channel) ? 0 : 1)) return false;
    }
    for (RouterId destination = 0; destination < topology_.routers(); ++destination) {
      for (RouterId router = 0; const WayTable::Way way : ways_.toward(destination)) {
        const int most_hops = is_leaf(router++) ? 2 + way.globals : 1 + 3 * way.globals;
        if (way.exists() && (way.globals > 1 || way.hops > most_hops)) return false;
      }
    }
    return true;
  }

 private:
  Topology topology_;
  WayTable ways_;
  double bias_;
  Cost cost_;
  std::uint32_t longest_ = 0;
};

/// Up, across and down in class 0, and again in class 1: a hop that comes later than its kind can in LGL takes class 1.
class TwoRoundPlan final : public VcPlan {
 public:
  TwoRoundPlan(const Topology& topology, const LeafSpineRule& rule) {
    for (const Channel& channel : topology.channels()) {
      places_.push_back(is_global_link(channel) ? 1 : rule.is_leaf(channel.from) ? 0 : 2);
    }
  }

  std::uint32_t classes(ChannelId /*channel*/) const override { return 2; }
  void assign(const Route& route, std::uint32_t hops, std::uint16_t* classes) const override {
    for (const ChannelId channel : route.channels) *classes++ = hops++ > places_[channel] ? 1 : 0;
  }

 private:
  std::vector<std::uint8_t> places_;
};

}  // namespace

std::unique_ptr<const Rule> dragonfly_plus_rule(const Paths& paths, double bias, const Cost& cost) {
  return std::make_unique<LeafSpineRule>(paths, bias, cost);
}

std::unique_ptr<const VcPlan> dragonfly_plus_plan(const Paths& paths) {
  const LeafSpineRule rule(paths, 0, {});
  if (!rule.keeps_its_shapes()) return hop_plan(rule.longest());
  return std::make_unique<TwoRoundPlan>(paths.topology(), rule);
}

}  // namespace loadline::routing
