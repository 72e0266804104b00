#include <algorithm>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/random.hpp"
#include "topology/building.hpp"
#include "topology/families/family.hpp"
#include "topology/reach.hpp"

namespace loadline::topology {
namespace {

constexpr std::uint32_t most_jellyfish_degree = 256;
constexpr std::uint32_t most_jellyfish_channels = 1U << 23;

/// Makes a simple regular graph random. `neighbours` holds those of each router in turn. Each step turns links a-b and
/// c-d into a-d and c-b, unless that would make a loop or a parallel link.
void swap_ends_at_random(std::span<RouterId> neighbours, std::uint32_t degree, Random& random) {
  constexpr std::size_t swaps_per_channel = 5;
  const auto around = [&](RouterId router) { return neighbours.subspan(router * degree, degree); };
  for (std::size_t left = swaps_per_channel * neighbours.size(); left > 0; --left) {
    if (left % 4096 == 1) check_stop();
    const std::uint32_t one = random.below(neighbours.size());
    const std::uint32_t other = random.below(neighbours.size());
    const auto [a, b] = std::pair(one / degree, neighbours[one]);
    const auto [c, d] = std::pair(other / degree, neighbours[other]);
    if (a == d || c == b || std::ranges::count(around(a), d) + std::ranges::count(around(c), b) > 0) continue;
    std::swap(neighbours[one], neighbours[other]);
    *std::ranges::find(around(b), a) = c;
    *std::ranges::find(around(d), c) = a;
  }
  for (RouterId router = 0; router < neighbours.size() / degree; ++router) std::ranges::sort(around(router));
}

TopologyParts build_jellyfish(const Settings& settings, std::uint64_t seed) {
  constexpr std::uint64_t stream = 0x1e11;
  const auto degree = static_cast<std::uint32_t>(settings.integer("degree", 3, most_jellyfish_degree));
  const auto routers = static_cast<RouterId>(settings.integer("routers", degree + 1, most_jellyfish_channels / degree));
  const std::uint32_t p = count_setting(settings, "p");
  if (routers * degree % 2 == 1) {
    refuse("jellyfish: routers times degree must be even, as a link has two ends; give {} or {} routers", routers - 1,
           routers + 1);
  }
  TopologyParts parts = sized_parts("jellyfish", {1.0 * routers, 1.0 * routers * degree, 1.0 * routers * p});
  std::vector<RouterId> neighbours;  // A circulant, to start from.
  for (RouterId router = 0; router < routers; ++router) {
    for (std::uint32_t step = 1; step <= degree / 2; ++step)
      neighbours.insert(neighbours.end(), {(router + step) % routers, (router + routers - step) % routers});
    if (degree % 2 == 1) neighbours.push_back((router + routers / 2) % routers);
  }
  parts.channels.resize(neighbours.size());
  Random random(seed_setting(settings, "seed", seed), stream);
  do {
    swap_ends_at_random(neighbours, degree, random);
    for (ChannelId id = 0; id < neighbours.size(); ++id) parts.channels[id] = {id / degree, neighbours[id]};
  } while (Reach(Topology(parts)).islands() > 1);
  add_terminals(parts, routers, p);
  return parts;
}

std::vector<std::string> fitting_jellyfish(const Budget& budget) {
  std::vector<std::string> specs;
  for (std::uint32_t p = 1; p < budget.radix; ++p) {
    std::uint64_t routers = divided_up(budget.terminals, p);
    const auto degree = std::min<std::uint64_t>({budget.radix - p, 4 * p, routers - 1, most_jellyfish_degree});
    routers += routers * degree % 2;
    if (degree < 3 || routers * degree > most_jellyfish_channels) continue;
    specs.push_back(fmt::format("jellyfish:routers={},degree={},p={}", routers, degree, p));
  }
  return specs;
}

}  // namespace

Family jellyfish_family() {
  return {
      .name = "jellyfish",
      .summary = "a random connected regular graph",
      .parameters = {{"routers", "N", "routers in all"},
                     {"degree", "N", "links per router, from 3 up"},
                     {"p", "N", "terminals per router", "1"},
                     {"seed", "N", "the run's seed unless given"}},
      .examples = {"jellyfish:routers=40,degree=5,p=2", "jellyfish:routers=21,degree=4,seed=7"},
      .build = build_jellyfish,
      .fitting = fitting_jellyfish,
  };
}

}  // namespace loadline::topology
