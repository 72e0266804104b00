// OmniWAR on a HyperX: each router takes the lightest channel of any dimension that is still to be crossed.
#include "routing/algorithms/hop_by_hop.hpp"
#include "routing/grid_ports.hpp"

namespace loadline::routing {
namespace {

class OmniRule final : public Rule {
 public:
  OmniRule(const Paths& paths, double bias, Cost cost, std::optional<std::uint32_t> spare_hops)
      : topology_(paths.topology()),
        dimensions_(topology_.parts().grid->sizes.size()),
        bias_(bias),
        cost_(std::move(cost)) {
    require_own_minimal_paths(paths);
    const TopologyParts& network = topology_.parts();
    const std::uint32_t axes = GridPorts(network.intact ? *network.intact : topology_).axes().size();
    for (RouterId router = 0; router < network.routers; ++router) {
      for (RouterId rest = router; const std::uint32_t size : network.grid->sizes) {
        positions_.push_back(rest % size);
        rest /= size;
      }
    }
    std::uint32_t diameter = axes;
    if (network.intact) ways_.emplace(topology_);
    for (RouterId router = 0; ways_ && router < network.routers; ++router) {
      diameter = std::max(diameter, ways_->longest_from(router));
    }
    longest_ = diameter + spare_hops.value_or(axes);
  }

  void choose(const Head& head, const Congestion& congestion, Random& random, Route& route) const override {
    const std::uint32_t distance = distance_between(head.router, head.destination);
    LightestChannel lightest(cost_, bias_, congestion, random, route);
    for (const ChannelId id : topology_.channels_from(head.router)) {
      const Channel& channel = topology_.channels()[id];
      const bool aligned = is_aligned(head.router, head.destination, channel.link_class);
      // Only after failures can a hop out of an aligned dimension lead nearer.
      if (aligned && !ways_) continue;
      const std::uint32_t beyond =
          ways_ ? distance_between(channel.to, head.destination)
                : distance - (is_aligned(channel.to, head.destination, channel.link_class) ? 1 : 0);
      const bool deroute = beyond >= distance;
      if (deroute && (aligned || head.hops + 1 + beyond > longest_)) continue;
      lightest.consider(id, 1 + beyond, deroute);
    }
    lightest.take(topology_, head, route);
  }
  std::uint32_t longest() const override { return longest_; }
  Sight sight() const override { return cost_.sight(); }

 private:
  bool is_aligned(RouterId first, RouterId second, std::size_t dimension) const {
    return positions_[first * dimensions_ + dimension] == positions_[second * dimensions_ + dimension];
  }
  std::uint32_t distance_between(RouterId router, RouterId destination) const {
    if (ways_) return ways_->toward(destination)[router].hops;
    std::uint32_t hops = 0;
    for (std::size_t dimension = 0; dimension < dimensions_; ++dimension) {
      hops += is_aligned(router, destination, dimension) ? 0 : 1;
    }
    return hops;
  }

  Topology topology_;
  std::size_t dimensions_;
  double bias_;
  Cost cost_;
  std::vector<std::uint32_t> positions_;
  std::optional<WayTable> ways_;  // After failures.
  std::uint32_t longest_ = 0;
};

}  // namespace

Definition omniwar_routing() {
  const auto make = [](const Settings& keys) -> Algorithm {
    std::optional<std::uint32_t> spare_hops;
    if (keys.given("spare-hops")) spare_hops = keys.integer("spare-hops");
    const auto rule = [spare_hops, cost = cost_in(keys)](const Paths& paths, double bias) {
      return std::make_unique<OmniRule>(paths, bias, cost, spare_hops);
    };
    return {.chooser = Chooser::routers_on_the_way,
            .stand_in = "ugal",
            .rule = rule,
            .vc_plan = [rule](const Paths& paths) { return hop_plan(rule(paths, 0)->longest()); }};
  };
  const auto is_hyperx = [](const TopologyParts& network) {
    return network.grid && network.grid->kind == Grid::Kind::hyperx;
  };
  return {
      .name = "omniwar",
      .summary = "omni-dimensional weighted adaptive routing on HyperX",
      .keys = {whole_number(0, 63,
                            {"spare-hops", "N",
                             "hops that a packet may take beyond the diameter; one for each dimension unless given"}),
               signal_key()},
      .networks = {is_hyperx, "a HyperX"},
      .make = make,
      .other_names = {"omni-war"}};
}

}  // namespace loadline::routing
