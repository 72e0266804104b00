#include "latency/choices.hpp"

#include <bit>
#include <numeric>

#include "core/error.hpp"
#include "core/memory.hpp"

namespace loadline::latency {
namespace {

constexpr double most_visits = 4096.0 * 4096;
constexpr std::size_t most_axes = 16;

std::uint32_t hops_along(Grid::Kind kind, std::uint32_t size, std::uint32_t from, std::uint32_t to) {
  if (kind == Grid::Kind::mesh) return std::max(from, to) - std::min(from, to);
  const std::uint32_t ahead = to - from + (to < from ? size : 0);
  return kind == Grid::Kind::directed_torus ? ahead : std::min(ahead, size - ahead);
}

/// A head's escape VC is the first if the ring's wrap-around link is still ahead of it. `remaining[j]` weighs the heads
/// with j hops to go. Returns the split that gives two of them the same VC as often as on the ring's average link.
float escape_split(std::span<const double> remaining) {
  const double all = std::reduce(remaining.begin(), remaining.end());
  if (all <= 0) return 1;
  double wrapping = all, alike = 0;
  for (const double weight : remaining) {
    wrapping -= weight;
    alike += (std::pow(wrapping / all, 2) + std::pow(1 - wrapping / all, 2)) / remaining.size();
  }
  return (1 + std::sqrt(std::max(0.0, 2 * alike - 1))) / 2;
}

}  // namespace

Choices::Choices(const Fabric& fabric, const Demand& demand, const Orbits& orbits, const Deadline& deadline)
    : orbits_(orbits),
      ports_(fabric.topology),
      routers_(fabric.topology.routers()),
      port_count_(2 * ports_.axes().size()) {
  const double pairs = static_cast<double>(routers_) * orbits.routers().size();
  if (pairs > most_visits || ports_.axes().size() > most_axes) {
    refuse(
        "‹routing=duato›: {} routers, of {} kinds under this traffic, in {} dimensions are past the latency model's "
        "limit of {} routers times kinds in {} dimensions; use ‹routing=min› or a smaller network",
        routers_, orbits.routers().size(), ports_.axes().size(), most_visits, most_axes);
  }
  require_memory(pairs * sizeof(Visit), "the table of routing choices", "use a smaller network");
  for (RouterId router = 0; router < routers_; ++router) {
    for (const routing::GridPorts::Axis& axis : ports_.axes()) {
      const std::uint32_t from = positions_.emplace_back(axis.position(router));
      for (const bool forward : {true, false})
        neighbours_.push_back(axis.moved(router, from, axis.next(from, forward)));
    }
  }
  const traffic::RouterTraffic traffic(fabric.topology, demand);
  std::vector<Flow> flows;
  for (const RouterId destination : orbits.routers()) {
    if (deadline.should_stop()) break;
    traffic.flows_into(destination, flows);
    if (!flows.empty()) add_visits(destination, flows);
  }
  find_escape_shares(traffic);
}

unsigned Choices::ways(std::uint32_t size, std::uint32_t from, std::uint32_t to) const {
  if (from == to) return 0;
  if (ports_.kind() == Grid::Kind::directed_torus) return 1;
  if (ports_.kind() == Grid::Kind::mesh) return from < to ? 1 : 2;
  const std::uint32_t ahead = to - from + (to < from ? size : 0);
  return (2 * ahead <= size ? 1 : 0) + (2 * ahead >= size ? 2 : 0);
}

// The router's orbit, and below it a bit for each port that leads closer.
std::uint64_t Choices::key_of(RouterId router, RouterId destination) const {
  const std::size_t axes = ports_.axes().size();
  std::uint64_t key = std::uint64_t{orbits_.of_router(router)} << 32;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    key |= ways(ports_.axes()[axis].size, positions_[router * axes + axis], positions_[destination * axes + axis])
           << (2 * axis);
  }
  return key;
}

const Situation& Choices::at(RouterId router, RouterId destination) const {
  return situations_[known_.at(key_of(router, destination))];
}

std::uint32_t Choices::add_situation(RouterId router, RouterId destination) {
  const std::uint64_t key = key_of(router, destination);
  const auto [entry, is_new] = known_.try_emplace(key, situations_.size());
  if (!is_new) return entry->second;
  const auto closer = static_cast<std::uint32_t>(key);
  situations_.push_back({std::uint32_t(options_.size()), std::uint32_t(std::popcount(closer))});
  const std::uint32_t escapes = closer & (3U << (std::countr_zero(closer) / 2 * 2));
  for (std::uint32_t port = 0; port < port_count_; ++port) {
    if ((closer >> port & 1) == 0) continue;
    Option option{.port = port, .escape = static_cast<float>(escapes >> port & 1) / std::popcount(escapes)};
    option.link = orbits_.of_link(channel(router, option));
    options_.push_back(option);
  }
  return entry->second;
}

// Every hop shortens one coordinate's distance, so this order has each router before all that it can send to.
std::vector<RouterId> Choices::farthest_first(RouterId destination) const {
  std::vector<RouterId> order(routers_);
  for (const routing::GridPorts::Axis& axis : ports_.axes()) {
    std::vector<std::uint32_t> places(axis.size);
    std::iota(places.begin(), places.end(), 0);
    const std::uint32_t to = axis.position(destination);
    std::ranges::stable_sort(places, std::greater(),
                             [&](std::uint32_t from) { return hops_along(ports_.kind(), axis.size, from, to); });
    for (std::uint32_t rank = axis.size; rank-- > 0;) {
      for (RouterId low = 0; low < axis.stride; ++low) {
        order[rank * axis.stride + low] = order[low] + places[rank] * axis.stride;
      }
    }
  }
  return order;
}

void Choices::add_visits(RouterId destination, std::span<const Flow> flows) {
  std::vector<float> starting(routers_);
  std::vector<bool> reached(routers_);
  for (const Flow& flow : flows) {
    starting[flow.source] = flow.rate;
    reached[flow.source] = true;
  }
  std::vector<Visit>& visits = visits_.emplace_back();
  for (const RouterId router : farthest_first(destination)) {
    if (!reached[router] || router == destination) continue;
    visits.push_back({router, add_situation(router, destination), starting[router]});
    for (const Option& option : options_of(situations_[visits.back().situation])) {
      reached[neighbours_[router * port_count_ + option.port]] = true;
    }
  }
}

void Choices::find_escape_shares(const traffic::RouterTraffic& traffic) {
  first_escape_share_.assign(orbits_.links().size(), 1);
  if (escape_vcs() == 1) return;
  std::vector<Flow> flows;
  for (const routing::GridPorts::Axis& axis : ports_.axes()) {
    std::vector<double> remaining(axis.size);
    for (const RouterId destination : orbits_.routers()) {
      traffic.flows_into(destination, flows);
      const std::uint32_t to = axis.position(destination);
      for (const Flow& flow : flows) {
        remaining[hops_along(ports_.kind(), axis.size, axis.position(flow.source), to)] += flow.rate;
      }
    }
    std::partial_sum(remaining.rbegin(), remaining.rend(), remaining.rbegin());
    remaining[0] = 0;
    const float share = escape_split(remaining);
    for (const Option& option : options_) {
      if (&ports_.axes()[option.port / 2] == &axis) first_escape_share_[option.link] = share;
    }
  }
}

std::vector<float> Choices::arrivals(std::span<const float> chances) const {
  std::vector<float> arriving(situations_.size());
  std::vector<float> passing;
  for (const std::vector<Visit>& visits : visits_) {
    passing.assign(routers_, 0);
    for (const Visit& visit : visits) {
      const float rate = visit.starting + passing[visit.router];
      arriving[visit.situation] += rate;
      const auto [first, count] = situations_[visit.situation];
      const RouterId* neighbours = &neighbours_[visit.router * port_count_];
      for (std::uint32_t option = first; option < first + count; ++option) {
        passing[neighbours[options_[option].port]] += rate * chances[option];
      }
    }
  }
  return arriving;
}

}  // namespace loadline::latency
