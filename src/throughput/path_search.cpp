#include "throughput/path_search.hpp"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>
#include <numeric>

#include "core/memory.hpp"
#include "core/parallel.hpp"

namespace loadline::throughput {
namespace {

constexpr double unreachable = std::numeric_limits<double>::infinity();

using Tree = routing::CheapestPaths;

/// The network with its channels reversed, so that one search finds the paths into a destination.
class ReversedNetwork {
 public:
  explicit ReversedNetwork(const Topology& topology) : channels_(topology.channels().size()) {
    const auto channels = topology.channels();
    std::iota(channels_.begin(), channels_.end(), 0);
    std::ranges::stable_sort(channels_, {}, [&](ChannelId id) { return channels[id].to; });
    std::vector<std::pair<RouterId, RouterId>> ends;
    ends.reserve(channels.size());
    for (const ChannelId id : channels_) ends.emplace_back(channels[id].to, channels[id].from);
    graph_ = Rows(boost::edges_are_sorted, ends.begin(), ends.end(), topology.routers());
  }

  void set_weights(std::span<const double> weights) {
    weights_.clear();
    for (const ChannelId id : channels_) weights_.push_back(weights[id]);
  }

  void grow(RouterId destination, Tree& tree) const {
    tree.costs.resize(num_vertices(graph_));
    tree.steps.assign(tree.costs.size(), {});
    boost::dijkstra_shortest_paths_no_color_map(
        graph_, destination, boost::dummy_property_map(), tree.costs.data(),
        boost::make_iterator_property_map(weights_.data(), get(boost::edge_index, graph_)),
        get(boost::vertex_index, graph_), std::less<>(), std::plus<>(), unreachable, 0.0, Recorder{{}, this, &tree});
  }

 private:
  using Rows = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                  boost::no_property, RouterId, ChannelId>;
  struct Recorder : boost::default_dijkstra_visitor {
    const ReversedNetwork* network;
    Tree* tree;
    void edge_relaxed(Rows::edge_descriptor edge, const Rows& graph) const {
      tree->steps[target(edge, graph)] = {network->channels_[get(boost::edge_index, graph, edge)], source(edge, graph)};
    }
  };

  std::vector<ChannelId> channels_;
  std::vector<double> weights_;
  Rows graph_;
};

class TreeSearch final : public PathSearch {
 public:
  TreeSearch(const routing::Paths& paths, std::span<const Flow> flows, const Bundling& bundling)
      : paths_(paths), flows_(flows), routers_(paths.topology().routers()), found_(flows.size()) {
    if (bundling.any_path) {
      reversed_.emplace(paths.topology());
      measure_minimal_paths();
    } else if (bundling.detours == Bundling::Grain::each_path) {
      require_memory(32.0 * routers_ * routers_, "model 0's table of router pairs", "use ‹model=3›");
      trees_.resize(routers_);
      if (paths.valiant()->keys().is_limited()) hops_.resize(routers_);
    }
  }

  std::span<const FoundPath> cheapest(std::span<const double> weights) override {
    // Channels with no price cause ties. A tiny cost for each hop breaks them toward short paths.
    std::vector<double> with_hop_cost(weights.begin(), weights.end());
    const double hop_cost = 1e-13 * std::accumulate(weights.begin(), weights.end(), 0.0) / weights.size();
    for (double& weight : with_hop_cost) weight += hop_cost;
    if (reversed_) reversed_->set_weights(with_hop_cost);
    parallel_pieces(routers_, 8, [&](std::size_t begin, std::size_t end) {
      routing::PathDag dag;
      Tree scratch;
      for (RouterId destination = begin; destination < end; ++destination) {
        if (trees_.empty() && flows_into(destination).empty()) continue;
        Tree& tree = trees_.empty() ? scratch : trees_[destination];
        if (reversed_) {
          reversed_->grow(destination, tree);
        } else {
          paths_.minimal().toward(destination, dag);
          dag.cheapest(destination, with_hop_cost, tree);
          if (!hops_.empty() && hops_[destination].empty())
            dag.mean_costs(std::vector<double>(weights.size(), 1), hops_[destination]);
        }
        for (const Flow& flow : flows_into(destination)) take_path(&flow - flows_.data(), tree);
      }
    });
    if (!trees_.empty()) try_valiant_paths();
    return found_;
  }

 private:
  std::span<const Flow> flows_into(RouterId destination) const {
    return std::ranges::equal_range(flows_, destination, {}, &Flow::destination);
  }

  void measure_minimal_paths() {
    longest_minimal_.resize(flows_.size());
    const std::vector<double> gains(paths_.topology().channels().size(), -1);
    parallel_pieces(routers_, 8, [&](std::size_t begin, std::size_t end) {
      routing::PathDag dag;
      Tree tree;
      for (RouterId destination = begin; destination < end; ++destination) {
        if (flows_into(destination).empty()) continue;
        paths_.minimal().toward(destination, dag);
        dag.cheapest(destination, gains, tree);
        for (const Flow& flow : flows_into(destination))
          longest_minimal_[&flow - flows_.data()] = -tree.costs[flow.source];
      }
    });
  }

  void take_path(std::size_t flow, const Tree& tree) {
    FoundPath& found = found_[flow];
    found.channels.clear();
    tree.append_path(flows_[flow].source, found.channels);
    found.cost = tree.costs[flows_[flow].source];
    found.kind = reversed_ && found.channels.size() > longest_minimal_[flow] ? PathKind::other : PathKind::minimal;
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
  std::optional<ReversedNetwork> reversed_;   // Present if any path is allowed.
  std::vector<std::size_t> longest_minimal_;  // For each flow, the most hops that then count as minimal.
  std::vector<Tree> trees_;                   // Into every router, if single Valiant paths are allowed.
  std::vector<std::vector<double>> hops_;     // The hops into every router, if Valiant paths have a hop limit.
};

}  // namespace

bool can_search_detours(const routing::Paths& paths) {
  if (paths.valiant() == nullptr || paths.valiant()->keys().via != routing::Via::routers) return false;
  return !paths.valiant()->keys().is_limited() || paths.minimal().traits().all_shortest;
}

std::unique_ptr<PathSearch> make_path_search(const routing::Paths& paths, std::span<const Flow> flows,
                                             const Bundling& bundling) {
  return std::make_unique<TreeSearch>(paths, flows, bundling);
}

void visit_cheapest_paths(const Topology& topology, const traffic::RouterTraffic& traffic,
                          std::span<const double> weights, const CheapestVisitor& visit) {
  ReversedNetwork reversed(topology);
  reversed.set_weights(weights);
  parallel_pieces(topology.routers(), 8, [&](std::size_t begin, std::size_t end) {
    Tree tree;
    std::vector<Flow> flows;
    for (RouterId destination = begin; destination < end; ++destination) {
      traffic.flows_into(destination, flows);
      if (flows.empty()) continue;
      reversed.grow(destination, tree);
      visit(destination, flows, tree.costs);
    }
  });
}

std::vector<double> cheapest_costs(const Topology& topology, std::span<const double> weights) {
  ReversedNetwork reversed(topology);
  reversed.set_weights(weights);
  const std::size_t routers = topology.routers();
  std::vector<double> costs(routers * routers);
  parallel_for(routers, [&](std::size_t destination) {
    Tree tree;
    reversed.grow(destination, tree);
    std::ranges::copy(tree.costs, &costs[destination * routers]);
  });
  return costs;
}

double least_cost_on_any_path(const Topology& topology, const traffic::RouterTraffic& traffic,
                              std::span<const double> weights) {
  std::vector<double> totals(topology.routers());
  visit_cheapest_paths(topology, traffic, weights,
                       [&](RouterId destination, std::span<const Flow> flows, std::span<const double> costs) {
                         for (const Flow& flow : flows) totals[destination] += flow.rate * costs[flow.source];
                       });
  return std::accumulate(totals.begin(), totals.end(), 0.0);
}

}  // namespace loadline::throughput
