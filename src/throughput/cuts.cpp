#include "throughput/cuts.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/deadline.hpp"
#include "routing/minimal_sets.hpp"
#include "topology/search.hpp"

namespace loadline::throughput {
namespace {

struct Crossing {
  double rate = 0, capacity = 0;
  double utilisation() const { return rate > 0 ? rate / capacity : 0; }
};

constexpr std::size_t half_cuts = 16;

/// For each router, bit k says whether it is on the near side of the k-th fullest channel.
std::vector<std::uint32_t> near_sides(const Topology& topology, std::span<const double> loads) {
  const auto channels = topology.channels();
  std::vector<ChannelId> fullest(channels.size());
  std::iota(fullest.begin(), fullest.end(), 0);
  std::ranges::stable_sort(fullest, std::greater(), [&](ChannelId id) { return loads[id] / channels[id].capacity; });
  // Failures would put dents in the cut.
  const Topology& intact = routing::undamaged(topology);
  std::vector<std::uint32_t> sides(topology.routers());
  topology::BreadthFirst from_start(sides.size()), from_end(sides.size());
  for (std::size_t cut = 0; cut < std::min(half_cuts, fullest.size()); ++cut) {
    from_start.restart(intact, {&channels[fullest[cut]].from, 1});
    from_end.restart(intact, {&channels[fullest[cut]].to, 1});
    for (RouterId router = 0; router < sides.size(); ++router)
      sides[router] |= static_cast<std::uint32_t>(from_start.hops[router] < from_end.hops[router]) << cut;
  }
  return sides;
}

}  // namespace

Cut tightest_router_cut(const Topology& topology, const traffic::RouterTraffic& traffic) {
  std::array<std::vector<Crossing>, 2> cuts;  // Out of each router, and into it.
  cuts.fill(std::vector<Crossing>(topology.routers()));
  for (const Channel& channel : topology.channels()) {
    cuts[0][channel.from].capacity += channel.capacity;
    cuts[1][channel.to].capacity += channel.capacity;
  }
  std::vector<Flow> flows;
  for (RouterId destination = 0; destination < topology.routers(); ++destination) {
    check_stop();
    traffic.flows_into(destination, flows);
    for (const Flow& flow : flows) {
      cuts[0][flow.source].rate += flow.rate;
      cuts[1][destination].rate += flow.rate;
    }
  }
  const auto tightest = [&](std::size_t side) {
    return std::ranges::max(cuts[side], {}, &Crossing::utilisation).utilisation();
  };
  const std::size_t side = tightest(1) > tightest(0) * (1 + 1e-10) ? 1 : 0;
  const double least = tightest(side) * (1 - 1e-10);
  Crossing all;
  for (const Crossing& cut : cuts[side]) {
    if (cut.utilisation() >= least) all = {all.rate + cut.rate, all.capacity + cut.capacity};
  }
  Cut result{all.utilisation()};
  for (const Channel& channel : topology.channels())
    result.prices.push_back(cuts[side][side == 0 ? channel.from : channel.to].utilisation() >= least ? 1 / all.capacity
                                                                                                     : 0);
  return result;
}

Cut tightest_half_cut(const Topology& topology, const traffic::RouterTraffic& traffic, std::span<const double> loads) {
  const std::vector<std::uint32_t> sides = near_sides(topology, loads);
  const auto cuts_between = [&](RouterId from, RouterId to) { return sides[from] & ~sides[to]; };
  std::vector<Crossing> by_cuts(std::size_t{1} << half_cuts);
  for (const Channel& channel : topology.channels())
    by_cuts[cuts_between(channel.from, channel.to)].capacity += channel.capacity;
  std::vector<Flow> flows;
  for (RouterId destination = 0; destination < topology.routers(); ++destination) {
    check_stop();
    traffic.flows_into(destination, flows);
    for (const Flow& flow : flows) by_cuts[cuts_between(flow.source, destination)].rate += flow.rate;
  }
  std::array<Crossing, half_cuts> cuts{};
  for (std::size_t set = 1; set < by_cuts.size(); ++set) {
    for (std::size_t cut = 0; cut < half_cuts; ++cut) {
      if ((set >> cut & 1) != 0)
        cuts[cut] = {cuts[cut].rate + by_cuts[set].rate, cuts[cut].capacity + by_cuts[set].capacity};
    }
  }
  const std::size_t tightest = std::ranges::max_element(cuts, {}, &Crossing::utilisation) - cuts.begin();
  Cut result{cuts[tightest].utilisation()};
  for (const Channel& channel : topology.channels())
    result.prices.push_back((cuts_between(channel.from, channel.to) >> tightest & 1) != 0 ? 1 / cuts[tightest].capacity
                                                                                          : 0);
  return result;
}

}  // namespace loadline::throughput
