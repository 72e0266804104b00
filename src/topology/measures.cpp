#include "topology/measures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/deadline.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "topology/building.hpp"
#include "topology/hosts.hpp"
#include "topology/links.hpp"

namespace loadline::topology {
namespace {

/// A grid's distance is the sum of one for each dimension.
Distances grid_distances(const Grid& grid, RouterId routers) {
  Distances distances{.sources = routers};
  for (const std::uint32_t size : grid.sizes) {
    const double k = size;
    const auto add = [&](std::uint32_t farthest, double mean) {
      distances.diameter += farthest;
      distances.mean += mean;
    };
    if (grid.kind == Grid::Kind::torus) add(size / 2, (k * k - size % 2) / (4 * k));
    if (grid.kind == Grid::Kind::directed_torus) add(size - 1, (k - 1) / 2);
    if (grid.kind == Grid::Kind::mesh) add(size - 1, (k * k - 1) / (3 * k));
    if (grid.kind == Grid::Kind::hyperx) add(size > 1 ? 1 : 0, (k - 1) / k);
  }
  if (routers > 1) distances.mean *= routers / (routers - 1.0);
  return distances;
}

struct SearchTotals {
  RouterId sources = 0;
  std::uint32_t farthest = 0;
  std::uint64_t pairs = 0;
  std::uint64_t hops = 0;
  std::uint64_t steps = 0;  ///< Channels followed.
};

/// Breadth-first search from many routers at once, with one bit for each at every router.
class WideSearch {
 public:
  static constexpr std::uint32_t width = 256;
  static constexpr std::size_t bytes_per_router = 3 * width / 8 + 8;

  explicit WideSearch(const Topology& topology)
      : topology_(topology),
        seen_(topology.routers()),
        fresh_(seen_.size()),
        arriving_(seen_.size()),
        touched_(seen_.size()) {}

  /// Empty totals if the deadline stops it, or it takes more than `most_steps`.
  SearchTotals from(std::span<const RouterId> sources, const Deadline& deadline, double most_steps = HUGE_VAL) && {
    SearchTotals totals{static_cast<RouterId>(sources.size())};
    for (std::size_t i = 0; i < sources.size(); ++i) {
      fresh_[sources[i]][i / 64] = seen_[sources[i]][i / 64] = std::uint64_t{1} << i % 64;
    }
    frontier_.assign(sources.begin(), sources.end());
    for (std::uint32_t hops = 1; !frontier_.empty() && totals.pairs < sources.size() * (seen_.size() - 1); ++hops) {
      totals.steps += spread();
      if (deadline.should_stop() || totals.steps > most_steps) return {};
      const std::uint64_t found = settle();
      totals.pairs += found;
      totals.hops += found * hops;
      if (found > 0) totals.farthest = hops;
    }
    return totals;
  }

 private:
  using Bits = std::array<std::uint64_t, width / 64>;

  std::uint64_t spread() {
    std::uint64_t steps = 0;
    for (const RouterId router : frontier_) {
      const Bits sent = fresh_[router];
      for (const RouterId next : topology_.successors(router)) {
        for (std::size_t word = 0; word < sent.size(); ++word) arriving_[next][word] |= sent[word];
        if (touched_[next] == 0) reached_.push_back(next);
        touched_[next] = 1;
      }
      steps += topology_.successors(router).size();
    }
    return steps;
  }

  std::uint64_t settle() {
    std::uint64_t found = 0;
    frontier_.clear();
    for (const RouterId router : reached_) {
      const std::uint64_t before = found;
      for (std::size_t word = 0; word < width / 64; ++word) {
        const std::uint64_t news = fresh_[router][word] = arriving_[router][word] & ~seen_[router][word];
        seen_[router][word] |= news;
        if (news != 0) found += std::popcount(news);
      }
      touched_[router] = 0;
      if (found > before) frontier_.push_back(router);
    }
    reached_.clear();
    return found;
  }

  const Topology& topology_;
  std::vector<Bits> seen_;
  std::vector<Bits> fresh_;
  std::vector<Bits> arriving_;
  std::vector<std::uint32_t> touched_;
  std::vector<RouterId> frontier_;
  std::vector<RouterId> reached_;
};

/// Searches from each run of `WideSearch::width` sources, and adds to `totals`.
void search_all(const Topology& topology, std::span<const RouterId> sources, const Deadline& deadline,
                SearchTotals& totals) {
  std::vector<SearchTotals> parts(divided_up(sources.size(), WideSearch::width));
  std::atomic<std::size_t> done = 0;
  parallel_pieces(sources.size(), WideSearch::width, [&](std::size_t begin, std::size_t end) {
    if (deadline.should_stop()) return;
    parts[begin / WideSearch::width] = WideSearch(topology).from(sources.subspan(begin, end - begin), deadline);
    deadline.progress(fmt::format("distances: {}%", 100 * ++done / parts.size()));
  });
  for (const SearchTotals& part : parts) {
    totals = {totals.sources + part.sources, std::max(totals.farthest, part.farthest), totals.pairs + part.pairs,
              totals.hops + part.hops, totals.steps + part.steps};
  }
}

/// A run follows each channel once for each distinct distance from its sources, so a deep network gets fewer sources.
std::size_t sample_size(const Topology& topology, RouterId typical, const Deadline& deadline) {
  constexpr double sample_steps = 1e8;
  constexpr double most_sources = 2 * WideSearch::width;
  const double passes = sample_steps / topology.channels().size();
  const bool shallow = 2 * WideSearch(topology).from({&typical, 1}, deadline).farthest <= passes;
  return std::min<std::size_t>(shallow ? most_sources : std::clamp(passes, 2.0, most_sources), topology.routers());
}

}  // namespace

Hardware count_hardware(const Topology& topology) {
  if (topology.routers() == 0) return {};
  const std::vector<Link> links = links_of(topology);
  std::vector<std::uint32_t> ports(topology.routers());
  for (const Link& link : links) {
    ++ports[topology.channels()[link.forth].from];
    ++ports[topology.channels()[link.forth].to];
  }
  const HostPorts hosts(topology.parts());
  std::uint64_t nics = 0;
  for (const Port& port : hosts.all()) {
    if (hosts.is_scale_up(port.router)) continue;
    ++ports[port.router];
    ++nics;
  }
  Hardware hardware{links.size(), 2 * links.size() + nics, std::ranges::max(ports), no_channel, 0, nics, hosts.nodes()};
  for (RouterId router = 0; router < topology.routers(); ++router) {
    if (hosts.is_scale_up(router)) continue;
    const auto degree = static_cast<std::uint32_t>(topology.channels_from(router).size());
    hardware.least_degree = std::min(hardware.least_degree, degree);
    hardware.most_degree = std::max(hardware.most_degree, degree);
  }
  hardware.least_degree = std::min(hardware.least_degree, hardware.most_degree);
  return hardware;
}

Distances measure_distances(const Topology& topology, const RunControl& control) {
  constexpr double most_steps = 1e9;
  if (topology.parts().grid && !topology.parts().intact)
    return grid_distances(*topology.parts().grid, topology.routers());
  const Deadline deadline(control);
  std::vector<RouterId> sources(topology.routers());
  std::iota(sources.begin(), sources.end(), 0);
  SearchTotals totals;
  std::size_t wanted = sources.size();
  with_threads(control.threads, [&] {
    require_memory(1.0 * WideSearch::bytes_per_router * sources.size() * thread_count(), "measuring distances",
                   "use fewer threads");
    // Routers with near numbers share most of a search, so the first run shows what an exact answer costs.
    const std::size_t first = std::min<std::size_t>(WideSearch::width, sources.size());
    totals = WideSearch(topology).from(std::span(sources).first(first), deadline,
                                       most_steps / divided_up(sources.size(), WideSearch::width));
    if (totals.sources == first) return search_all(topology, std::span(sources).subspan(first), deadline, totals);
    Random(1).shuffle(sources);
    wanted = sample_size(topology, sources[0], deadline);
    search_all(topology, std::span(sources).first(wanted), deadline, totals);
  });
  const double mean = totals.pairs == 0 ? 0 : static_cast<double>(totals.hops) / static_cast<double>(totals.pairs);
  return {totals.farthest, mean, totals.sources, totals.sources < wanted};
}

}  // namespace loadline::topology
