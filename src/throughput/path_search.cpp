#include "throughput/path_search.hpp"

#include <algorithm>
#include <numeric>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "throughput/cheapest_paths.hpp"
#include "topology/reach.hpp"

namespace loadline::throughput {
namespace {

using Tree = routing::CheapestPaths;

std::span<const Flow> flows_into(std::span<const Flow> flows, RouterId destination) {
  return std::ranges::equal_range(flows, destination, {}, &Flow::destination);
}

/// Channels with no price cause ties. A tiny cost for each hop breaks them toward short paths.
std::vector<double> with_hop_cost(std::span<const double> weights) {
  std::vector<double> raised(weights.begin(), weights.end());
  const double hop_cost = 1e-13 * std::accumulate(weights.begin(), weights.end(), 0.0) / weights.size();
  for (double& weight : raised) weight += hop_cost;
  return raised;
}

FoundPath some_minimal_path(const routing::Paths& paths, const Flow& flow) {
  Random random(flow.source, flow.destination);
  FoundPath found;
  paths.minimal().sample(flow.source, flow.destination, random, found.channels);
  return found;
}

bool revisits_a_router(const Topology& network, const routing::Path& path) {
  std::vector<RouterId> routers{network.channels()[path[0]].from};
  for (const ChannelId id : path) routers.push_back(network.channels()[id].to);
  std::ranges::sort(routers);
  return std::ranges::adjacent_find(routers) != routers.end();
}

class AnyPathSearch final : public PathSearch {
 public:
  AnyPathSearch(const routing::Paths& paths, std::span<const Flow> flows)
      : paths_(paths), flows_(flows), reach_(paths.topology()), found_(flows.size()), longest_minimal_(flows.size()) {
    for (const Flow& flow : flows) {
      if (destinations_.empty() || destinations_.back() != flow.destination) destinations_.push_back(flow.destination);
    }
    parallel_pieces(flows.size(), 256, [&](std::size_t begin, std::size_t end) {
      std::vector<double> chances;
      for (std::size_t at = begin; at < end; ++at) {
        paths.minimal().lengths(flows[at].source, flows[at].destination, chances);
        longest_minimal_[at] = chances.size() - 1;
      }
    });
  }

  // A round adds one path to a flow, but a heavy flow needs many. So it starts with some that take one or two random
  // hops and then go minimally.
  std::vector<FoundPath> first_paths(std::size_t index) const override {
    constexpr double paths_per_full_channel = 10, most_paths = 400;
    const Topology& network = paths_.topology();
    const Flow& flow = flows_[index];
    std::vector<FoundPath> found{some_minimal_path(paths_, flow)};
    const double wanted = paths_per_full_channel * flow.rate / network.channels()[found[0].channels[0]].capacity;
    Random random(flow.destination, flow.source);
    for (int tried = 1; tried <= std::min(wanted, most_paths); ++tried) {
      routing::Path path;
      RouterId at = flow.source;
      for (int hop = 0; hop <= tried % 2 && at != flow.destination && !network.channels_from(at).empty(); ++hop) {
        path.push_back(network.channels_from(at)[random.below(network.channels_from(at).size())]);
        at = network.channels()[path.back()].to;
      }
      if (reach_.island(at) != reach_.island(flow.source)) continue;
      paths_.minimal().sample(at, flow.destination, random, path);
      if (!revisits_a_router(network, path)) found.push_back({path, 0, kind_of(index, path)});
    }
    return found;
  }

  std::span<const FoundPath> cheapest(std::span<const double> weights) override {
    visit_cheapest_paths(paths_.topology(), with_hop_cost(weights), destinations_,
                         [&](RouterId destination, PathsToward& paths) {
                           for (const Flow& flow : flows_into(flows_, destination)) {
                             const std::size_t at = &flow - flows_.data();
                             paths.find(flow.source, found_[at].channels);
                             found_[at].cost = paths.cost(flow.source);
                             found_[at].kind = kind_of(at, found_[at].channels);
                           }
                         });
    return found_;
  }

 private:
  PathKind kind_of(std::size_t flow, const routing::Path& path) const {
    return path.size() > longest_minimal_[flow] ? PathKind::other : PathKind::minimal;
  }

  const routing::Paths& paths_;
  std::span<const Flow> flows_;
  topology::Reach reach_;
  std::vector<RouterId> destinations_;
  std::vector<FoundPath> found_;
  std::vector<std::size_t> longest_minimal_;  // For each flow, the most hops that count as minimal.
};

/// Searches the minimal paths, and if single detours are allowed, the Valiant paths that are made of them.
class TreeSearch final : public PathSearch {
 public:
  TreeSearch(const routing::Paths& paths, std::span<const Flow> flows, const Bundling& bundling)
      : paths_(paths), flows_(flows), routers_(paths.topology().routers()), found_(flows.size()) {
    if (bundling.detours != Bundling::Grain::each_path) return;
    require_memory(32.0 * routers_ * routers_, "model 0's table of router pairs", "use ‹model=3›");
    trees_.resize(routers_);
    if (paths.valiant()->keys().is_limited()) hops_.resize(routers_);
  }

  std::vector<FoundPath> first_paths(std::size_t flow) const override {
    return {some_minimal_path(paths_, flows_[flow])};
  }

  std::span<const FoundPath> cheapest(std::span<const double> weights) override {
    const std::vector<double> raised = with_hop_cost(weights);
    parallel_pieces(routers_, 8, [&](std::size_t begin, std::size_t end) {
      routing::PathDag dag;
      Tree scratch;
      for (RouterId destination = begin; destination < end; ++destination) {
        if (trees_.empty() && flows_into(flows_, destination).empty()) continue;
        Tree& tree = trees_.empty() ? scratch : trees_[destination];
        paths_.minimal().toward(destination, dag);
        dag.cheapest(destination, raised, tree);
        if (!hops_.empty() && hops_[destination].empty())
          dag.mean_costs(std::vector<double>(weights.size(), 1), hops_[destination]);
        for (const Flow& flow : flows_into(flows_, destination)) take_path(&flow - flows_.data(), tree);
      }
    });
    if (!trees_.empty()) try_valiant_paths();
    return found_;
  }

 private:
  void take_path(std::size_t flow, const Tree& tree) {
    FoundPath& found = found_[flow];
    found.channels.clear();
    tree.append_path(flows_[flow].source, found.channels);
    found.cost = tree.costs[flows_[flow].source];
    found.kind = PathKind::minimal;
  }

  bool is_too_long(const Flow& flow, RouterId via) const {
    if (hops_.empty()) return false;
    return paths_.valiant()->keys().weight(std::lround(hops_[via][flow.source] + hops_[flow.destination][via])) == 0;
  }

  void try_valiant_paths() {
    std::vector<double> outward(std::size_t{routers_} * routers_);
    parallel_pieces(routers_, 16, [&](std::size_t begin, std::size_t end) {
      for (std::size_t via = 0; via < routers_; ++via) {
        for (std::size_t source = begin; source < end; ++source)
          outward[source * routers_ + via] = trees_[via].costs[source];
      }
    });
    parallel_pieces(flows_.size(), 256, [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = begin; index < end; ++index) {
        const Flow& flow = flows_[index];
        const routing::Intermediates intermediates = paths_.valiant()->intermediates(flow.source, flow.destination);
        const double* const first = &outward[std::size_t{flow.source} * routers_];
        const double* const second = trees_[flow.destination].costs.data();
        FoundPath& found = found_[index];
        double least = found.cost * (1 - 1e-15);
        RouterId best = routers_;
        for (std::uint32_t at = 0, count = intermediates.size(); at < count; ++at) {
          const RouterId via = intermediates[at];
          if (first[via] + second[via] >= least || is_too_long(flow, via)) continue;
          least = first[via] + second[via];
          best = via;
        }
        if (best == routers_) continue;
        found = {{}, least, PathKind::valiant};
        trees_[best].append_path(flow.source, found.channels);
        trees_[flow.destination].append_path(best, found.channels);
      }
    });
  }

  const routing::Paths& paths_;
  std::span<const Flow> flows_;
  RouterId routers_;
  std::vector<FoundPath> found_;
  std::vector<Tree> trees_;                // Into every router, if single Valiant paths are allowed.
  std::vector<std::vector<double>> hops_;  // The hops into every router, if Valiant paths have a hop limit.
};

}  // namespace

bool can_search_detours(const routing::Paths& paths) {
  if (paths.valiant() == nullptr || paths.valiant()->keys().via != routing::Via::routers) return false;
  return !paths.valiant()->keys().is_limited() || paths.minimal().traits().all_shortest;
}

std::unique_ptr<PathSearch> make_path_search(const routing::Paths& paths, std::span<const Flow> flows,
                                             const Bundling& bundling) {
  if (bundling.any_path) return std::make_unique<AnyPathSearch>(paths, flows);
  return std::make_unique<TreeSearch>(paths, flows, bundling);
}

}  // namespace loadline::throughput
