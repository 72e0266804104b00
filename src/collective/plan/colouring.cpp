#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "collective/plan/exchange.hpp"

namespace loadline::collective {
namespace {

/// Colours the edges of a bipartite multigraph so that a vertex of degree d has each colour at most ceil(d / colours)
/// times. Each vertex is split into slots of `colours` edges, and König's alternating paths colour those properly.
class EdgeColouring {
 public:
  explicit EdgeColouring(std::uint32_t colours) : colours_(colours) {}

  void add(RouterId left, RouterId right) {
    const std::uint32_t id = edges_.size();
    const std::array ends{slot_of(open_slots_[0], left), slot_of(open_slots_[1], right)};
    edges_.push_back({ends, free_colour(ends[0])});
    swap_along(ends[1], edges_[id].colour, free_colour(ends[1]));
    for (const std::uint32_t slot : ends) edge_at(slot, edges_[id].colour) = id;
  }

  std::uint32_t colour(std::uint32_t edge) const { return edges_[edge].colour; }

 private:
  static constexpr std::uint32_t no_edge = ~std::uint32_t{0};
  struct Edge {
    std::array<std::uint32_t, 2> ends;
    std::uint32_t colour;
  };
  struct OpenSlot {
    std::uint32_t slot = 0;
    std::uint32_t edges = 0;
  };

  std::uint32_t& edge_at(std::uint32_t slot, std::uint32_t colour) {
    return edge_by_colour_[std::size_t{slot} * colours_ + colour];
  }

  std::uint32_t slot_of(std::map<RouterId, OpenSlot>& side, RouterId router) {
    OpenSlot& open = side[router];
    if (open.edges++ % colours_ == 0) {
      open.slot = edge_by_colour_.size() / colours_;
      edge_by_colour_.resize(edge_by_colour_.size() + colours_, no_edge);
    }
    return open.slot;
  }

  // Slots start their search at different colours, so that half-empty ones do not all crowd the first.
  std::uint32_t free_colour(std::uint32_t slot) {
    std::uint32_t colour = edges_.size() % colours_;
    while (edge_at(slot, colour) != no_edge) colour = (colour + 1) % colours_;
    return colour;
  }

  /// Frees `wanted` at `slot`, where `spare` is free, by swapping the two along their path from there.
  void swap_along(std::uint32_t slot, std::uint32_t wanted, std::uint32_t spare) {
    while (true) {
      const std::uint32_t id = edge_at(slot, wanted);
      std::swap(edge_at(slot, wanted), edge_at(slot, spare));
      if (id == no_edge) return;
      edges_[id].colour = spare;
      slot = edges_[id].ends[edges_[id].ends[0] == slot ? 1 : 0];
      std::swap(wanted, spare);
    }
  }

  std::uint32_t colours_;
  std::vector<Edge> edges_;
  std::vector<std::uint32_t> edge_by_colour_;
  std::array<std::map<RouterId, OpenSlot>, 2> open_slots_;
};

/// The network as a tree, with the terminals at the bottom.
struct Tiers {
  explicit Tiers(const Topology& topology) : up(topology.routers()), down(topology.routers()) {
    const std::vector<std::uint32_t> levels = routing::tree_levels(topology);
    const auto channels = topology.channels();
    for (ChannelId id = 0; id < channels.size(); ++id) {
      if (levels[channels[id].to] > levels[channels[id].from]) up[channels[id].from].push_back(id);
      if (levels[channels[id].to] < levels[channels[id].from]) down[channels[id].to].push_back(id);
    }
    for (auto& ways : up) std::ranges::stable_sort(ways, {}, [&](ChannelId id) { return channels[id].to; });
  }

  /// The channels from each router to the level above, and those from there to it, each by the upper router.
  std::vector<std::vector<ChannelId>> up, down;
};

/// A path that grows upward from both ends until they meet.
struct Climb {
  std::uint32_t pair;
  RouterId left;
  RouterId right;
  routing::Path rising;
  routing::Path falling;
};

/// Takes both ends of each climb one level up, by the channels of the same colour.
void climb_one_level(const Topology& topology, const Tiers& tiers, std::vector<Climb>& climbs) {
  const auto ways = [&](const Climb& c) { return std::min(tiers.up[c.left].size(), tiers.down[c.right].size()); };
  std::erase_if(climbs, [&](const Climb& climb) { return climb.left == climb.right || ways(climb) == 0; });
  if (climbs.empty()) return;
  EdgeColouring colouring(ways(*std::ranges::max_element(climbs, {}, ways)));
  for (const Climb& climb : climbs) colouring.add(climb.left, climb.right);
  for (std::uint32_t index = 0; index < climbs.size(); ++index) {
    Climb& climb = climbs[index];
    const std::size_t way = colouring.colour(index) % ways(climb);
    climb.rising.push_back(tiers.up[climb.left][way]);
    climb.falling.push_back(tiers.down[climb.right][way]);
    climb.left = topology.channels()[climb.rising.back()].to;
    climb.right = topology.channels()[climb.falling.back()].from;
  }
}

}  // namespace

void colour_paths(const Job& job, const Exchange& exchange, std::vector<routing::Path>& paths) {
  const Tiers tiers(job.topology);
  // A pair keeps the path from the first step that has it, so the fullest steps go first.
  std::vector<const Exchange::NumberedStep*> steps(exchange.steps.size());
  std::ranges::transform(exchange.steps, steps.begin(), [](const Exchange::NumberedStep& step) { return &step; });
  std::ranges::stable_sort(steps, std::greater(), [](const Exchange::NumberedStep* step) { return step->legs.size(); });
  std::vector<bool> taken(paths.size());
  for (const Exchange::NumberedStep* step : steps) {
    std::vector<Climb> climbs;
    for (const std::uint32_t index : step->pair_of) {
      const Pair pair = exchange.pairs[index];
      if (!taken[index]) climbs.push_back({index, job.router(pair.source), job.router(pair.destination)});
      taken[index] = true;
    }
    while (!climbs.empty()) {
      climb_one_level(job.topology, tiers, climbs);
      for (const Climb& climb : climbs) {
        if (climb.left != climb.right || 2 * climb.rising.size() > paths[climb.pair].size()) continue;
        paths[climb.pair] = climb.rising;
        paths[climb.pair].insert(paths[climb.pair].end(), climb.falling.rbegin(), climb.falling.rend());
      }
    }
  }
}

}  // namespace loadline::collective
