// ROMM and RLB: two legs through a drawn router of a quadrant of a torus.
#include <algorithm>
#include <array>
#include <map>

#include "routing/grid_ports.hpp"
#include "routing/minimal_sets.hpp"
#include "routing/paths.hpp"

namespace loadline::routing {
namespace {

constexpr std::size_t most_axes = 32;  // Each has two routers or more, and ids have 32 bits.

// One way round one ring.
struct RingArc {
  bool forward;
  std::uint32_t hops;
  double chance;
};

// A dimension in which a flow has to move.
struct RingTrip {
  const GridPorts::Axis* axis;
  std::uint32_t from;
  std::uint32_t to;
  std::array<RingArc, 2> arcs;
};

struct RingTrips {
  std::array<RingTrip, most_axes> trips;
  std::size_t count = 0;

  std::span<const RingTrip> all() const { return std::span(trips).first(count); }
};

// Adds one flow's expected crossings. The dimensions are drawn apart, so while a leg moves along one of them, each of
// the others stands either at the leg's outer end or at the intermediate, and only the random order ties them together.
class QuadrantSpreader {
 public:
  QuadrantSpreader(const GridPorts& ports, std::span<const RingTrip> trips, std::span<double> loads)
      : ports_(ports), trips_(trips), loads_(loads), order_chance_(trips.size()) {
    double chance = 1 / static_cast<double>(trips.size());
    for (std::size_t inner = 0; inner < trips.size(); ++inner) {
      if (inner > 0) chance *= static_cast<double>(inner) / static_cast<double>(trips.size() - inner);
      order_chance_[inner] = chance;
    }
  }

  void add(const Flow& flow) {
    for (moving_ = 0; moving_ < trips_.size(); ++moving_) {
      first_leg_ = true;
      place_others(0, flow.source, 0, flow.rate);
      first_leg_ = false;
      place_others(0, flow.destination, 0, flow.rate);
    }
  }

 private:
  // `inner` counts the dimensions that stand at the intermediate.
  void place_others(std::size_t index, RouterId router, std::size_t inner, double rate) {
    if (index == moving_) ++index;
    if (index >= trips_.size()) return add_ring(router, rate * order_chance_[inner]);
    place_others(index + 1, router, inner, rate);
    const RingTrip& trip = trips_[index];
    const std::uint32_t outer = first_leg_ ? trip.from : trip.to;
    for (const RingArc& arc : trip.arcs) {
      if (arc.chance == 0) continue;
      const double share = rate * arc.chance / (arc.hops + 1);
      for (std::uint32_t hop = 0, at = trip.from; hop <= arc.hops; ++hop, at = trip.axis->next(at, arc.forward)) {
        place_others(index + 1, trip.axis->moved(router, outer, at), inner + 1, share);
      }
    }
  }

  void add_ring(RouterId router, double rate) {
    const RingTrip& trip = trips_[moving_];
    const std::uint32_t outer = first_leg_ ? trip.from : trip.to;
    for (const RingArc& arc : trip.arcs) {
      if (arc.chance == 0) continue;
      const double share = rate * arc.chance / (arc.hops + 1);
      for (std::uint32_t hop = 0, at = trip.from; hop < arc.hops; ++hop, at = trip.axis->next(at, arc.forward)) {
        const std::uint32_t intermediates = first_leg_ ? arc.hops - hop : hop + 1;
        loads_[ports_.step(trip.axis->moved(router, outer, at), *trip.axis, arc.forward)] += share * intermediates;
      }
    }
  }

  const GridPorts& ports_;
  std::span<const RingTrip> trips_;
  std::span<double> loads_;
  std::vector<double> order_chance_;  // That a given set of so many other dimensions lies on one side in the order.
  std::size_t moving_ = 0;
  bool first_leg_ = true;
};

class QuadrantPaths final : public Detours {
 public:
  /// With `balanced`, a ring is sometimes taken the long way round.
  QuadrantPaths(const Paths& paths, bool balanced)
      : Detours(paths.shared_minimal()),
        ports_(paths.topology()),
        balanced_(balanced),
        longest_(dimension_order_paths(paths.topology())->longest() * (balanced ? 2 : 1)) {}

  std::uint32_t longest() const override { return longest_; }
  Symmetry symmetry() const override { return Symmetry::also_swapped_dimensions; }

  Drawn draw(RouterId source, RouterId destination, Random& random, Path& path) const override {
    const RingTrips trips = trips_between(source, destination);
    std::array<Move, most_axes> storage;
    std::span<Move> moves = std::span(storage).first(trips.count);
    Drawn drawn{.minimal = true};
    for (std::size_t index = 0; index < trips.count; ++index) {
      const RingTrip& trip = trips.trips[index];
      const RingArc& arc = trip.arcs[random.unit() < trip.arcs[0].chance ? 0 : 1];
      const std::uint32_t first = random.below(arc.hops + 1);
      moves[index] = {trip.axis, arc.forward, {first, arc.hops - first}};
      drawn.first_leg += first;
      drawn.minimal &= !balanced_ || 2 * arc.hops <= trip.axis->size;
    }
    RouterId router = source;
    for (const std::size_t leg : {0, 1}) {
      random.shuffle(moves);
      for (const Move& move : moves) router = walk(router, move, leg, path);
    }
    return drawn;
  }

  double add_load(const Flow& flow, std::span<double> loads) const override {
    const RingTrips trips = trips_between(flow.source, flow.destination);
    if (trips.count > 0) QuadrantSpreader(ports_, trips.all(), loads).add(flow);
    double minimal = 1;
    for (const RingTrip& trip : trips.all()) {
      const auto& [forward, backward] = trip.arcs;
      if (forward.hops != backward.hops) minimal *= std::max(forward.chance, backward.chance);
    }
    return minimal;
  }

  double count(RouterId source, RouterId destination) const override {
    const RingTrips trips = trips_between(source, destination);
    double draws = 1;
    for (double orders = 1; const RingTrip& trip : trips.all()) {
      double turns = 0;
      for (const RingArc& arc : trip.arcs) turns += arc.chance > 0 ? arc.hops + 1 : 0;
      draws *= turns * orders * orders;
      ++orders;
    }
    return draws;
  }

  void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const override {
    require_listable(count(source, destination), source, destination);
    const RingTrips trips = trips_between(source, destination);
    std::map<Path, double> found;
    std::vector<Move> moves;
    list_draws(source, trips.all(), moves, 1, found);
    paths.clear();
    for (const auto& [channels, chance] : found) paths.push_back({channels, chance});
  }

 private:
  struct Move {
    const GridPorts::Axis* axis;
    bool forward;
    std::array<std::uint32_t, 2> hops;  // Of each leg.
  };

  RouterId walk(RouterId router, const Move& move, std::size_t leg, Path& path) const {
    return ports_.walk(router, *move.axis, move.axis->position(router), move.forward, move.hops[leg], path);
  }

  double forward_chance(std::uint32_t ahead, std::uint32_t behind) const {
    if (ports_.kind() == Grid::Kind::directed_torus) return 1;
    if (balanced_ || ahead == behind) return static_cast<double>(behind) / (ahead + behind);
    return ahead < behind ? 1 : 0;
  }

  RingTrips trips_between(RouterId source, RouterId destination) const {
    RingTrips found;
    for (const GridPorts::Axis& axis : ports_.axes()) {
      const std::uint32_t from = axis.position(source);
      const std::uint32_t to = axis.position(destination);
      if (from == to) continue;
      const std::uint32_t ahead = axis.ahead(from, to);
      const double chance = forward_chance(ahead, axis.size - ahead);
      found.trips[found.count++] = {&axis, from, to, {{{true, ahead, chance}, {false, axis.size - ahead, 1 - chance}}}};
    }
    return found;
  }

  /// Tries every way and intermediate of the `trips` that have no move yet, and then every order of each leg.
  void list_draws(RouterId source, std::span<const RingTrip> trips, std::vector<Move> moves, double chance,
                  std::map<Path, double>& found) const {
    if (!trips.empty()) {
      moves.emplace_back();
      const auto orders = static_cast<double>(moves.size() * moves.size());
      for (const RingArc& arc : trips[0].arcs) {
        for (std::uint32_t first = 0; first <= arc.hops && arc.chance > 0; ++first) {
          moves.back() = {trips[0].axis, arc.forward, {first, arc.hops - first}};
          list_draws(source, trips.subspan(1), moves, chance * arc.chance / (arc.hops + 1) / orders, found);
        }
      }
      return;
    }
    std::vector<Move> later = moves;
    do {
      do {
        Path path;
        RouterId router = source;
        for (const Move& move : moves) router = walk(router, move, 0, path);
        for (const Move& move : later) router = walk(router, move, 1, path);
        found[path] += chance;
      } while (std::ranges::next_permutation(later, {}, &Move::axis).found);
    } while (std::ranges::next_permutation(moves, {}, &Move::axis).found);
  }

  GridPorts ports_;
  bool balanced_;
  std::uint32_t longest_;
};

// The class rises after each wrap link, and at each turn into a lower dimension. A path wraps at most once in each of
// n dimensions, and its two orders of them descend at most 2(n - 1) times.
class QuadrantPlan final : public VcPlan {
 public:
  explicit QuadrantPlan(const Topology& torus) : torus_(torus), axes_(GridPorts(torus).axes().size()) {}

  std::uint32_t classes(ChannelId /*channel*/) const override { return 3 * axes_ - 1; }

  void assign(const Route& route, std::uint32_t /*hops*/, std::uint16_t* classes) const override {
    const Channel* last = nullptr;
    std::uint16_t level = 0;
    for (const ChannelId id : route.channels) {
      const Channel& channel = torus_.channels()[id];
      if (last != nullptr && (wraps_round(*last) || channel.link_class < last->link_class)) ++level;
      *classes++ = level;
      last = &channel;
    }
  }

 private:
  Topology torus_;
  std::uint32_t axes_;
};

template <bool Balanced>
Algorithm quadrant_algorithm(const Settings& /*keys*/) {
  return {.detours = [](const Paths& paths) { return std::make_shared<QuadrantPaths>(paths, Balanced); },
          .candidates = {0, 1},
          .vc_plan = [](const Paths& paths) { return std::make_unique<QuadrantPlan>(paths.topology()); }};
}

template <bool OneWayToo>
bool is_intact_torus(const TopologyParts& network) {
  if (!network.grid || network.intact) return false;
  return network.grid->kind == Grid::Kind::torus || (OneWayToo && network.grid->kind == Grid::Kind::directed_torus);
}

}  // namespace

Definition romm_routing() {
  return {.name = "romm",
          .summary = "on tori, through a drawn router of a minimal quadrant",
          .networks = {is_intact_torus<true>, "a torus with no failures"},
          .make = quadrant_algorithm<false>};
}

Definition rlb_routing() {
  return {.name = "rlb",
          .summary = "on tori, like romm, but sometimes the long way round",
          .networks = {is_intact_torus<false>, "a torus with no failures and links both ways"},
          .make = quadrant_algorithm<true>};
}

}  // namespace loadline::routing
