#include "routing/quadrant.hpp"

#include <array>

#include "core/error.hpp"
#include "routing/grid_ports.hpp"
#include "routing/names.hpp"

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

const Topology& intact_torus(const Topology& topology, Routing routing) {
  const TopologyParts& parts = topology.parts();
  const bool ringed = parts.grid && (parts.grid->kind == Grid::Kind::torus ||
                                     (parts.grid->kind == Grid::Kind::directed_torus && routing == Routing::romm));
  if (!ringed || parts.intact) {
    refuse("‹routing={}›: it needs a torus with no failures{}, which {} is not; use min, valiant or ugal",
           name_of(routing_choices, routing), routing == Routing::rlb ? " and links both ways" : "", parts.name);
  }
  return topology;
}

}  // namespace

struct QuadrantPaths::Tables {
  GridPorts ports;
  Routing routing;

  double forward_chance(std::uint32_t ahead, std::uint32_t behind) const {
    if (ports.kind() == Grid::Kind::directed_torus) return 1;
    if (routing == Routing::rlb || ahead == behind) return static_cast<double>(behind) / (ahead + behind);
    return ahead < behind ? 1 : 0;
  }

  RingTrips trips(RouterId source, RouterId destination) const {
    RingTrips found;
    for (const GridPorts::Axis& axis : ports.axes()) {
      const std::uint32_t from = axis.position(source);
      const std::uint32_t to = axis.position(destination);
      if (from == to) continue;
      const std::uint32_t ahead = axis.ahead(from, to);
      const double chance = forward_chance(ahead, axis.size - ahead);
      found.trips[found.count++] = {&axis, from, to, {{{true, ahead, chance}, {false, axis.size - ahead, 1 - chance}}}};
    }
    return found;
  }
};

QuadrantPaths::QuadrantPaths(const Topology& topology, Routing routing)
    : tables_(std::make_shared<Tables>(Tables{GridPorts(intact_torus(topology, routing)), routing})) {}

std::uint32_t QuadrantPaths::sample(RouterId source, RouterId destination, Random& random, Path& path) const {
  struct Move {
    const GridPorts::Axis* axis;
    bool forward;
    std::array<std::uint32_t, 2> hops;  // Of each leg.
  };
  const RingTrips trips = tables_->trips(source, destination);
  std::array<Move, most_axes> storage;
  std::span<Move> moves = std::span(storage).first(trips.count);
  for (std::size_t index = 0; index < trips.count; ++index) {
    const RingTrip& trip = trips.trips[index];
    const RingArc& arc = trip.arcs[random.unit() < trip.arcs[0].chance ? 0 : 1];
    const std::uint32_t first = random.below(arc.hops + 1);
    moves[index] = {trip.axis, arc.forward, {first, arc.hops - first}};
  }

  RouterId router = source;
  std::uint32_t first_leg = 0;
  for (const std::size_t leg : {0, 1}) {
    random.shuffle(moves);
    for (const Move& move : moves) {
      router = tables_->ports.walk(router, *move.axis, move.axis->position(router), move.forward, move.hops[leg], path);
      if (leg == 0) first_leg += move.hops[leg];
    }
  }
  return first_leg;
}

void QuadrantPaths::add_load(const Flow& flow, std::span<double> loads) const {
  const RingTrips trips = tables_->trips(flow.source, flow.destination);
  if (trips.count > 0) QuadrantSpreader(tables_->ports, trips.all(), loads).add(flow);
}

double QuadrantPaths::minimal_chance(RouterId source, RouterId destination) const {
  if (tables_->routing == Routing::romm) return 1;
  const RingTrips trips = tables_->trips(source, destination);
  double chance = 1;
  for (const RingTrip& trip : trips.all()) {
    const auto& [forward, backward] = trip.arcs;
    if (forward.hops != backward.hops) chance *= std::max(forward.chance, backward.chance);
  }
  return chance;
}

}  // namespace loadline::routing
