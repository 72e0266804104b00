#include <atomic>
#include <mutex>
#include <set>

#include "core/deadline.hpp"
#include "core/memory.hpp"
#include "routing/listed.hpp"
#include "routing/minimal_sets.hpp"
#include "topology/links.hpp"
#include "topology/search.hpp"

namespace loadline::routing {
namespace {

/// The hops from each router to the destination, on paths that pass no router that is `closed`.
std::vector<std::uint32_t> distances_to(const topology::Predecessors& behind, RouterId destination,
                                        std::span<const std::uint8_t> closed = {}) {
  check_stop();
  topology::BreadthFirst search(behind.size());
  search.extend({&destination, 1}, [&](RouterId router) {
    return std::span(behind[router]).first(!closed.empty() && closed[router] != 0 ? 0 : behind[router].size());
  });
  return std::move(search.hops);
}

/// Depth-first search for one pair's simple paths, one length after another.
class SimplePaths {
 public:
  SimplePaths(const Topology& network, const topology::Predecessors& behind, std::span<const std::uint32_t> distances,
              RouterId destination, Random random)
      : network_(network),
        behind_(behind),
        distances_(distances),
        destination_(destination),
        random_(random),
        visited_(distances.size()) {}

  std::vector<Path> shortest(RouterId source, std::size_t count) && {
    wanted_ = count;
    for (length_ = distances_[source]; length_ != topology::unreached && found_.size() < count;
         length_ = next_length_) {
      // Distances in the whole network can lead into dead ends, but they cost nothing. So they serve until the dead
      // ends have cost about as much as one search for the distances around the path would.
      avoids_visited_ = length_ > distances_[source] + 2 && visits_ > distances_.size();
      shorter_ = found_.size();
      ties_ = 0;
      next_length_ = avoids_visited_ ? topology::unreached : length_ + 1;
      extend(source);
    }
    return std::move(found_);
  }

 private:
  static constexpr std::uint32_t most_ties = 1'000'000;

  void extend(RouterId router) {
    ++visits_;
    if (router == destination_) return path_.size() == length_ ? keep() : void();
    visited_[router] = 1;
    const std::span<const RouterId> heads = network_.successors(router);
    const bool has_choice =
        avoids_visited_ && std::ranges::count_if(heads, [&](RouterId next) { return visited_[next] == 0; }) > 1;
    const auto around = has_choice ? distances_to(behind_, destination_, visited_) : std::vector<std::uint32_t>();
    const std::span<const std::uint32_t> distances = has_choice ? around : distances_;
    const std::uint32_t hops = path_.size() + 1, room = length_ - hops;
    for (std::size_t at = 0; at < heads.size(); ++at) {
      const std::uint32_t left = distances[heads[at]];
      if (left <= room && visited_[heads[at]] == 0 && ties_ < most_ties) {
        path_.push_back(network_.channels_from(router)[at]);
        extend(heads[at]);
        path_.pop_back();
      } else if (avoids_visited_ && visited_[heads[at]] == 0 && left != topology::unreached) {
        next_length_ = std::min(next_length_, hops + left);
      }
    }
    visited_[router] = 0;
  }

  /// Reservoir sampling, so that each path of this length is as likely to stay.
  void keep() {
    ++ties_;
    if (found_.size() < wanted_) return found_.push_back(path_);
    const std::size_t place = shorter_ + random_.below(ties_);
    if (place < wanted_) found_[place] = path_;
  }

  const Topology& network_;
  const topology::Predecessors& behind_;
  std::span<const std::uint32_t> distances_;
  RouterId destination_;
  Random random_;
  std::vector<std::uint8_t> visited_;
  std::vector<Path> found_;
  Path path_;
  std::size_t wanted_ = 0, shorter_ = 0, visits_ = 0;
  std::uint32_t length_ = 0, next_length_ = 0, ties_ = 0;
  bool avoids_visited_ = false;
};

/// A pair's paths are found when first asked for.
class KShortest final : public MinimalPaths {
 public:
  KShortest(const Topology& topology, std::uint32_t k, std::uint64_t seed)
      : network_(topology),
        behind_(topology::predecessors_of(topology)),
        k_(k),
        seed_(seed),
        shortest_(shortest_paths(topology)),
        into_(topology.routers()) {}

  Traits traits() const override { return {.quick_to_list = true}; }

  void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const override {
    const std::scoped_lock lock(into_[destination].mutex);
    const std::uint32_t* stored = between(source, destination);
    paths.resize(*stored++);
    for (ChancePath& path : paths) {
      path.channels.assign(stored + 1, stored + 1 + *stored);
      path.chance = 1 / static_cast<double>(paths.size());
      stored += 1 + *stored;
    }
  }
  double count(RouterId source, RouterId destination) const override {
    const std::scoped_lock lock(into_[destination].mutex);
    return *between(source, destination);
  }
  void sample(RouterId source, RouterId destination, Random& random, Path& path) const override {
    const std::scoped_lock lock(into_[destination].mutex);
    const std::uint32_t* stored = between(source, destination);
    for (std::uint32_t skipped = random.below(*stored++); skipped > 0; --skipped) stored += 1 + *stored;
    path.insert(path.end(), stored + 1, stored + 1 + *stored);
  }
  void toward(RouterId destination, PathDag& dag) const override {
    check_stop();
    dag = {static_cast<std::uint32_t>(into_.size())};
    std::unordered_map<std::uint64_t, std::uint32_t> endings;
    std::vector<ChancePath> paths;
    for (RouterId source = 0; source < into_.size(); ++source) {
      if (source == destination) continue;
      list(source, destination, paths);
      add_walks(source, destination, paths, endings, dag);
    }
    const std::scoped_lock lock(into_[destination].mutex);
    into_[destination].paths.shrink_to_fit();
  }
  std::uint32_t longest() const override {
    if (longest_ == 0) longest_ = longest_by_search(*this, into_.size());
    return longest_;
  }

 private:
  struct Destination {
    std::mutex mutex;
    std::vector<std::uint32_t> distances;
    std::vector<std::uint32_t> starts;  ///< For each source: where `paths` has its paths, or 0 if not yet.
    std::vector<std::uint32_t> paths = {0};
  };

  /// The number of the pair's paths, followed by each one's hops and channels. The caller holds the destination's lock.
  const std::uint32_t* between(RouterId source, RouterId destination) const {
    Destination& into = into_[destination];
    if (into.distances.empty()) {
      into.distances = distances_to(behind_, destination);
      into.starts.resize(into_.size());
    }
    if (into.starts[source] == 0) {
      const std::vector<Path> found = search(source, destination, into.distances);
      into.starts[source] = into.paths.size();
      into.paths.push_back(found.size());
      for (const Path& path : found) {
        into.paths.push_back(path.size());
        into.paths.insert(into.paths.end(), path.begin(), path.end());
      }
      count_bytes(sizeof(std::uint32_t) * (into.paths.size() - into.starts[source]));
    }
    return &into.paths[into.starts[source]];
  }

  std::vector<Path> search(RouterId source, RouterId destination, std::span<const std::uint32_t> distances) const {
    Random random(seed_, std::uint64_t{source} << 32 | destination);
    if (shortest_->count(source, destination) <= 2.0 * k_)
      return SimplePaths(network_, behind_, distances, destination, random).shortest(source, k_);
    std::set<Path> drawn;
    while (drawn.size() < k_) {
      Path path;
      shortest_->sample(source, destination, random, path);
      drawn.insert(std::move(path));
    }
    return {drawn.begin(), drawn.end()};
  }

  void count_bytes(std::uint64_t more) const {
    constexpr std::uint64_t step = 1 << 28;
    const std::uint64_t before = bytes_.fetch_add(more);
    if (before / step != (before + more) / step)
      require_memory(2.0 * step, "room for more of the k shortest paths", "use a smaller k or a smaller network");
  }

  Topology network_;
  topology::Predecessors behind_;
  std::uint32_t k_;
  std::uint64_t seed_;
  std::unique_ptr<const MinimalPaths> shortest_;
  mutable std::vector<Destination> into_;
  mutable std::atomic<std::uint64_t> bytes_ = 0;
  mutable std::atomic<std::uint32_t> longest_ = 0;
};

}  // namespace

std::unique_ptr<const MinimalPaths> k_shortest_paths(const Topology& topology, std::uint32_t k, std::uint64_t seed) {
  return std::make_unique<KShortest>(topology, k, seed);
}

}  // namespace loadline::routing
