#include "sim/fabric.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "routing/paths.hpp"
#include "sim/options.hpp"

namespace loadline::sim {
namespace {

RouterConfig preset_config(RouterPreset preset) {
  if (preset == RouterPreset::ideal) return {.packet_flits = 1, .vcs = 8, .buffer_flits = 64, .speedup = 4};
  if (preset == RouterPreset::sst)
    return {.packet_flits = 8, .vcs = 1, .buffer_flits = 128, .speedup = 2, .output_buffer_flits = 128};
  return {.packet_flits = 16, .vcs = 4, .buffer_flits = 4, .speedup = 1};
}

void require_within(const char* option, double value, double most) {
  if (!(value >= 1 && value <= most)) refuse("‹{}› is {:g}; give 1 to the limit of {:g}", option, value, most);
}

RouterConfig configured(const RouteRules& rules, const SimulationOptions& options) {
  const RouterConfig preset = preset_config(options.router);
  const std::string& routing = rules.paths.algorithm().spec;
  const std::string& network = rules.paths.topology().parts().name;
  const std::uint32_t needed = rules.vcs_needed;
  if (needed > most_vcs) {
    refuse("‹routing={}›: on {} it needs {} VCs to be free of deadlock, past the limit of {}; use another routing",
           routing, network, needed, most_vcs);
  }
  const RouterConfig config{.packet_flits = options.packet_flits.value_or(preset.packet_flits),
                            .vcs = options.vcs.value_or(std::max(preset.vcs, needed)),
                            .buffer_flits = options.buffer_flits.value_or(preset.buffer_flits),
                            .speedup = options.speedup.value_or(preset.speedup),
                            .vcs_needed = needed,
                            .output_buffer_flits = options.output_buffer_flits.value_or(preset.output_buffer_flits)};
  require_within("packet-flits", config.packet_flits, most_packet_flits);
  require_within("vcs", config.vcs, most_vcs);
  require_within("buffer-flits", config.buffer_flits, most_buffer_flits);
  require_within("speedup", config.speedup, most_speedup);
  if (config.output_buffer_flits > 0) {
    require_within("output-buffer-flits", config.output_buffer_flits, most_buffer_flits);
    if (rules.escape) {
      refuse(
          "‹routing={}›: its packets must keep their choice of channel while they wait, which an output buffer "
          "takes away; give ‹output-buffer-flits=0›",
          routing);
    }
  }
  if (config.vcs < needed) {
    refuse("‹vcs› is {}, but {} on {} needs {} VCs to be free of deadlock; give ‹vcs={}› or more", config.vcs, routing,
           network, needed, needed);
  }
  return config;
}

// Cuts links into lanes.
class LaneLayout {
 public:
  explicit LaneLayout(Fabric& fabric) : fabric_(fabric), topology_(fabric.topology) {
    // A path crosses a channel at most twice, so more lanes than this would stand idle.
    for (const Terminal& terminal : topology_.terminals()) useful_ += 2 * terminal.speed;
  }

  void lay_out() {
    require_room();
    const auto latencies = channel_latencies(topology_, fabric_.options);
    std::vector<std::vector<TerminalId>> terminals_of(topology_.routers());
    for (TerminalId id = 0; id < topology_.terminals().size(); ++id) {
      terminals_of[topology_.terminals()[id].router].push_back(id);
    }
    division_of(no_channel, false);  // Ejection lanes have the first.
    fabric_.ejection_lanes.resize(topology_.terminals().size());
    for (RouterId router = 0; router < topology_.routers(); ++router) {
      fabric_.first_exit.push_back(fabric_.lanes.size());
      for (const ChannelId id : topology_.channels_from(router)) {
        const Channel& channel = topology_.channels()[id];
        fabric_.channel_lanes.push_back(
            add_exit({router, channel.to, id, latencies[id], channel.capacity, division_of(id)}));
      }
      for (const TerminalId id : terminals_of[router]) {
        fabric_.ejection_lanes[id] =
            add_exit({.from = router, .to = router, .capacity = topology_.terminals()[id].speed, .ejects = true});
      }
    }
    for (const Terminal& terminal : topology_.terminals()) {
      const TerminalId id = fabric_.injection_lanes.size();
      fabric_.injection_lanes.push_back(add({.from = terminal.router,
                                             .to = terminal.router,
                                             .capacity = terminal.speed,
                                             .division = division_of(no_channel),
                                             .sender = id}));
    }
  }

 private:
  // SST's router divides the VCs of every link alike, so those of a class that a link does not carry stand idle.
  std::uint8_t division_of(ChannelId channel, bool enters_router = true) {
    const RouterConfig& router = fabric_.router;
    const bool is_like_all = enters_router && fabric_.options.router == RouterPreset::sst;
    VcDivision division;
    for (std::uint32_t vc = 0; vc < router.vcs; ++vc) {
      if (channel != no_channel) division.class_of[vc] = fabric_.rules.plan->class_of(channel, vc, router.vcs);
      if (is_like_all) division.class_of[vc] = vc % router.vcs_needed;
      division.vcs_of[division.class_of[vc]] |= VcSet{1} << vc;
    }
    std::vector<VcDivision>& known = fabric_.divisions;
    const std::size_t place = std::ranges::find(known, division.class_of, &VcDivision::class_of) - known.begin();
    if (place == known.size()) known.push_back(division);
    return place;
  }

  double lane_count(double capacity) const { return std::ceil(std::min({capacity, useful_, double{most_lanes}})); }

  void require_room() const {
    double lanes = 0;
    for (const Channel& channel : topology_.channels()) lanes += lane_count(channel.capacity);
    for (const Terminal& terminal : topology_.terminals()) lanes += 2 * lane_count(terminal.speed);
    const double vcs = lanes * std::bit_ceil(fabric_.router.vcs);
    const double vc_bytes = sizeof(InputVc) + sizeof(OutputVc) + sizeof(VcId) +
                            (fabric_.router.output_buffer_flits > 0 ? sizeof(OutputBuffer) : 0);
    require_memory(lanes * (sizeof(LaneSpec) + sizeof(Lane) + sizeof(Input)) + vcs * vc_bytes, "the simulation",
                   "use fewer VCs or a smaller network");
    if (vcs >= no_vc) refuse("the simulation has {:.3g} VCs, past the limit of {}; use a smaller network", vcs, no_vc);
  }

  LaneRange add(LaneSpec link) {
    const double count = lane_count(link.capacity);
    link.capacity = std::clamp(link.capacity / count, 1.0 / most_cycles, 1.0);
    const LaneRange range{static_cast<LaneId>(fabric_.lanes.size()), static_cast<std::uint16_t>(count)};
    fabric_.lanes.insert(fabric_.lanes.end(), range.count, link);
    return range;
  }

  LaneRange add_exit(const LaneSpec& link) {
    LaneRange range = add(link);
    const std::uint32_t most_exits = 1U << (16 - fabric_.class_bits);
    if (fabric_.lanes.size() - fabric_.first_exit.back() > most_exits) {
      refuse("router {} has more ports than the simulator's limit of {} under this routing; use a lower radix",
             topology_.router_name(link.from), most_exits);
    }
    range.exit = (range.first - fabric_.first_exit.back()) << fabric_.class_bits;
    return range;
  }

  Fabric& fabric_;
  const Topology& topology_;
  double useful_ = 1;
};

}  // namespace

RouteRules::RouteRules(const Topology& topology, const SimulationOptions& options, std::uint32_t longest_fixed_route)
    : paths(topology, options) {
  const routing::Algorithm& algorithm = paths.algorithm();
  if (!algorithm.has_router()) {
    refuse("‹routing={}›: it is a bound on every routing, which no router runs; simulate ugal or min-adaptive",
           algorithm.spec);
  }
  rule = algorithm.rule(paths, options.bias);
  if (options.cost) rule = rule->with_cost(options.cost);
  if (!rule) refuse("cost: {} compares no drawn paths by a cost; use ugal-l, or par on a dragonfly", algorithm.spec);
  if (!algorithm.is_oblivious() && !algorithm.has_escape_vcs) reads = rule->sight();
  longest = std::max(rule->longest(), longest_fixed_route);
  if (algorithm.has_escape_vcs) {
    if (longest_fixed_route > 0) refuse("‹routing={}›: its VCs cannot carry fixed routes; use min", algorithm.spec);
    escape.emplace(topology);
    if (options.vc_classes) vcs_needed = escape->escape_vcs() + 1;
  }
  plan = !options.vc_classes       ? routing::single_class_plan()
         : longest_fixed_route > 0 ? routing::hop_plan(longest)
                                   : algorithm.vc_plan(paths);
  for (ChannelId id = 0; id < topology.channels().size(); ++id) vcs_needed = std::max(vcs_needed, plan->classes(id));
}

Fabric::Fabric(const Topology& network, SimulationOptions chosen, std::uint32_t longest_fixed_route)
    : topology(network),
      options(std::move(chosen)),
      rules(topology, options, longest_fixed_route),
      router(configured(rules, options)),
      class_bits(std::bit_width(router.vcs_needed - 1)) {
  if (rules.longest > most_path_hops) {
    refuse("{} has paths of {} hops, past the simulator's limit of {}; use a smaller network", topology.parts().name,
           rules.longest, most_path_hops);
  }
  const std::uint32_t preset_vcs = preset_config(options.router).vcs;
  if (!options.vcs && router.vcs > preset_vcs && options.router != RouterPreset::sst) {
    notes.push_back(fmt::format("The preset's {} VCs were raised to {}, which {} needs here to be free of deadlock.",
                                preset_vcs, router.vcs, rules.paths.algorithm().spec));
  }
  LaneLayout(*this).lay_out();
}

double Fabric::crossing_cycles() const {
  double latency = 0;
  for (const LaneSpec& lane : lanes) latency += lane.channel == no_channel ? 0 : lane.latency;
  latency /=
      std::max<std::size_t>(1, std::ranges::count_if(lanes, [](auto& lane) { return lane.channel != no_channel; }));
  const double per_flit = std::max(1.0, (3 + 2 * latency) / router.buffer_flits);
  return (rules.longest + 2) * (3 / router.speedup + latency + 1) + router.packet_flits * per_flit;
}

}  // namespace loadline::sim

namespace loadline {

RouterConfig router_config(const Topology& topology, const SimulationOptions& options) {
  sim::channel_latencies(topology, options);
  return sim::configured(sim::RouteRules(topology, options), options);
}

}  // namespace loadline
