#include "routing/listed.hpp"

#include <algorithm>
#include <atomic>

#include "routing/minimal_sets.hpp"

namespace loadline::routing {
namespace {

class ListedPaths final : public MinimalPaths {
 public:
  ListedPaths(std::vector<PathsInto> by_destination, std::unique_ptr<const MinimalPaths> others)
      : into_(std::move(by_destination)), others_(std::move(others)) {}

  Traits traits() const override {
    return {.searched = others_->traits().searched, .quick_to_list = others_->traits().quick_to_list};
  }

  void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const override {
    const auto* const own = find(source, destination);
    if (own == nullptr) return others_->list(source, destination, paths);
    paths = *own;
  }
  double count(RouterId source, RouterId destination) const override {
    const auto* const own = find(source, destination);
    return own == nullptr ? others_->count(source, destination) : static_cast<double>(own->size());
  }
  void lengths(RouterId source, RouterId destination, std::vector<double>& chances) const override {
    if (find(source, destination) == nullptr) return others_->lengths(source, destination, chances);
    MinimalPaths::lengths(source, destination, chances);
  }
  void sample(RouterId source, RouterId destination, Random& random, Path& path) const override {
    const auto* const own = find(source, destination);
    if (own == nullptr) return others_->sample(source, destination, random, path);
    const Path& drawn = drawn_from(*own, random);
    path.insert(path.end(), drawn.begin(), drawn.end());
  }

  void toward(RouterId destination, PathDag& dag) const override {
    dag.states = into_.size();
    dag.arcs.clear();
    std::unordered_map<std::uint64_t, std::uint32_t> endings;
    for (const auto& [source, paths] : into_[destination]) add_walks(source, destination, paths, endings, dag);
    add_missing_sources(*others_, destination, into_.size(), dag);
  }

  std::uint32_t longest() const override {
    if (longest_ == 0) longest_ = longest_by_search(*this, into_.size());
    return longest_;
  }

 private:
  const std::vector<ChancePath>* find(RouterId source, RouterId destination) const {
    const auto found = into_[destination].find(source);
    return found == into_[destination].end() ? nullptr : &found->second;
  }

  std::vector<PathsInto> into_;
  std::unique_ptr<const MinimalPaths> others_;
  mutable std::atomic<std::uint32_t> longest_ = 0;
};

}  // namespace

void add_walks(RouterId source, RouterId destination, std::span<const ChancePath> paths,
               std::unordered_map<std::uint64_t, std::uint32_t>& endings, PathDag& dag) {
  std::vector<PathDag::Arc> first_hops;
  for (const auto& [channels, chance] : paths) {
    std::uint32_t state = destination;
    for (std::size_t hop = channels.size(); --hop > 0;) {
      const auto [entry, is_new] = endings.try_emplace(std::uint64_t{state} << 32 | channels[hop], dag.states);
      if (is_new) dag.arcs.push_back({dag.states++, state, channels[hop], 1});
      state = entry->second;
    }
    first_hops.push_back({source, state, channels[0], chance});
  }
  dag.arcs.insert(dag.arcs.end(), first_hops.begin(), first_hops.end());
}

std::unique_ptr<const MinimalPaths> listed_paths(std::vector<PathsInto> by_destination,
                                                 std::unique_ptr<const MinimalPaths> others) {
  return std::make_unique<ListedPaths>(std::move(by_destination), std::move(others));
}

}  // namespace loadline::routing
