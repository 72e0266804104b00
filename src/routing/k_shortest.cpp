#include <atomic>
#include <mutex>
#include <set>

#include "core/deadline.hpp"
#include "core/memory.hpp"
#include "routing/listed.hpp"
#include "routing/minimal_sets.hpp"
#include "topology/search.hpp"

namespace loadline::routing {
namespace {

using Neighbours = std::vector<std::vector<RouterId>>;

/// Depth-first search for one pair's simple paths, one length after another.
class SimplePaths {
 public:
  SimplePaths(const Topology& topology, const Neighbours& behind, std::span<const std::uint32_t> distances,
              RouterId destination, Random random)
      : topology_(topology),
        behind_(behind),
        distances_(distances),
        destination_(destination),
        random_(random),
        visited_(topology.routers()) {}

  std::vector<Path> shortest(RouterId source, std::size_t count) && {
    // Near the shortest length, distances in the whole network lead into few dead ends, and they cost nothing.
    constexpr std::uint32_t most_slack_of_plain_distances = 2;
    wanted_ = count;
    for (length_ = distances_[source]; length_ != topology::unreached && found_.size() < count;
         length_ = next_length_) {
      avoids_visited_ = length_ > distances_[source] + most_slack_of_plain_distances;
      shorter_ = found_.size();
      ties_ = 0;
      next_length_ = topology::unreached;
      extend(source);
    }
    return std::move(found_);
  }

 private:
  static constexpr std::uint32_t most_ties = 1'000'000;

  void extend(RouterId router) {
    if (router == destination_) return path_.size() == length_ ? keep() : void();
    visited_[router] = true;
    const auto is_open = [&](RouterId next) { return !visited_[next]; };
    const bool has_choice =
        avoids_visited_ && std::ranges::count_if(topology::successors(topology_, router), is_open) > 1;
    const std::vector<std::uint32_t> around = has_choice ? distances_around_path() : std::vector<std::uint32_t>();
    for (const ChannelId channel : topology_.channels_from(router)) {
      const RouterId next = topology_.channels()[channel].to;
      const std::uint32_t left = has_choice ? around[next] : distances_[next];
      if (visited_[next] || left == topology::unreached || ties_ >= most_ties) continue;
      path_.push_back(channel);
      if (path_.size() + left <= length_) {
        extend(next);
      } else {
        next_length_ = std::min<std::uint32_t>(next_length_, path_.size() + left);
      }
      path_.pop_back();
    }
    visited_[router] = false;
  }

  std::vector<std::uint32_t> distances_around_path() const {
    check_stop();
    topology::BreadthFirst search(behind_.size());
    search.extend({&destination_, 1}, [&](RouterId router) {
      return std::span(behind_[router]).first(visited_[router] ? 0 : behind_[router].size());
    });
    return std::move(search.hops);
  }

  /// Reservoir sampling, so that each path of this length is as likely to stay.
  void keep() {
    ++ties_;
    if (found_.size() < wanted_) return found_.push_back(path_);
    const std::size_t place = shorter_ + random_.below(ties_);
    if (place < wanted_) found_[place] = path_;
  }

  const Topology& topology_;
  const Neighbours& behind_;
  std::span<const std::uint32_t> distances_;
  RouterId destination_;
  Random random_;
  std::vector<bool> visited_;
  std::vector<Path> found_;
  Path path_;
  std::size_t wanted_ = 0, shorter_ = 0;
  std::uint32_t length_ = 0, next_length_ = 0, ties_ = 0;
  bool avoids_visited_ = false;
};

/// A pair's paths are found when first asked for.
class KShortest final : public MinimalPaths {
 public:
  KShortest(const Topology& topology, std::uint32_t k, std::uint64_t seed)
      : topology_(topology),
        k_(k),
        seed_(seed),
        shortest_(shortest_paths(topology)),
        behind_(topology.routers()),
        into_(topology.routers()) {
    for (const Channel& channel : topology.channels()) behind_[channel.to].push_back(channel.from);
  }

  Traits traits() const override { return {.quick_to_list = true}; }

  void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const override {
    paths = between(source, destination);
  }
  double count(RouterId source, RouterId destination) const override {
    return static_cast<double>(between(source, destination).size());
  }
  void sample(RouterId source, RouterId destination, Random& random, Path& path) const override {
    const std::vector<ChancePath>& paths = between(source, destination);
    const Path& drawn = paths[random.below(paths.size())].channels;
    path.insert(path.end(), drawn.begin(), drawn.end());
  }
  void toward(RouterId destination, PathDag& dag) const override {
    check_stop();
    dag = {topology_.routers()};
    std::unordered_map<std::uint64_t, std::uint32_t> endings;
    for (RouterId source = 0; source < topology_.routers(); ++source) {
      if (source != destination) add_walks(source, destination, between(source, destination), endings, dag);
    }
  }
  std::uint32_t longest() const override {
    if (longest_ == 0) longest_ = longest_by_search(*this, topology_.routers());
    return longest_;
  }

 private:
  struct Destination {
    std::mutex mutex;
    std::vector<std::uint32_t> distances;
    PathsInto paths;
  };

  const std::vector<ChancePath>& between(RouterId source, RouterId destination) const {
    Destination& into = into_[destination];
    const std::scoped_lock lock(into.mutex);
    if (const auto known = into.paths.find(source); known != into.paths.end()) return known->second;
    if (into.distances.empty()) {
      topology::BreadthFirst search(behind_.size());
      search.extend({&destination, 1}, [&](RouterId router) { return std::span(behind_[router]); });
      into.distances = std::move(search.hops);
    }
    std::vector<Path> found = search(source, destination, into.distances);
    std::vector<ChancePath> paths;
    for (Path& path : found) {
      count_bytes(sizeof(ChancePath) + sizeof(ChannelId) * (path.size() + 4));
      paths.push_back({std::move(path), 1 / static_cast<double>(found.size())});
    }
    return into.paths[source] = std::move(paths);
  }

  std::vector<Path> search(RouterId source, RouterId destination, std::span<const std::uint32_t> distances) const {
    Random random(seed_, std::uint64_t{source} << 32 | destination);
    if (shortest_->count(source, destination) <= 2.0 * k_)
      return SimplePaths(topology_, behind_, distances, destination, random).shortest(source, k_);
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

  Topology topology_;
  std::uint32_t k_;
  std::uint64_t seed_;
  std::unique_ptr<const MinimalPaths> shortest_;
  Neighbours behind_;
  mutable std::vector<Destination> into_;
  mutable std::atomic<std::uint64_t> bytes_ = 0;
  mutable std::atomic<std::uint32_t> longest_ = 0;
};

}  // namespace

std::unique_ptr<const MinimalPaths> k_shortest_paths(const Topology& topology, std::uint32_t k, std::uint64_t seed) {
  return std::make_unique<KShortest>(topology, k, seed);
}

}  // namespace loadline::routing
