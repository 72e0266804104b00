#include "throughput/flow_program.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "core/error.hpp"

namespace loadline::throughput {
namespace {

class ProgramSplits final : public Splits {
 public:
  ProgramSplits(routing::Paths paths, std::shared_ptr<FlowProgram> program, std::vector<double> shares)
      : paths_(std::move(paths)), program_(std::move(program)), shares_(std::move(shares)) {}

  std::span<const Flow> flows() const override { return program_->flows(); }

  std::vector<BundleShare> bundles(std::size_t flow) const override {
    std::vector<BundleShare> found;
    std::map<std::pair<PathKind, routing::Path>, std::size_t> paths;  // Under `draw`, a path is in many pairs.
    for (std::size_t group = program_->first_group(flow); group < program_->first_group(flow + 1); ++group) {
      std::size_t index = program_->first()[group];
      for (const lp::Column& column : program_->expand(group)) {
        const Bundle& bundle = program_->bundles()[index];
        const double share = shares_[index++] * program_->rates()[group] / flows()[flow].rate;
        routing::Path path(bundle.is_path ? column.size() : 0);
        for (std::size_t hop = 0; hop < path.size(); ++hop) path[hop] = column[hop].row;
        const std::size_t at =
            bundle.is_path ? paths.try_emplace({bundle.kind, path}, found.size()).first->second : found.size();
        if (at == found.size()) found.push_back(describe(bundle, column, 0));
        found[at].share += share;
      }
    }
    return found;
  }

  std::vector<ChancePath> paths(std::size_t flow) const override {
    const auto [source, destination, rate] = flows()[flow];
    std::vector<ChancePath> found;
    std::array<std::vector<ChancePath>, 2> listed;
    for (std::size_t group = program_->first_group(flow); group < program_->first_group(flow + 1); ++group) {
      for (std::size_t at = program_->first()[group]; at < program_->first()[group + 1]; ++at) {
        const Bundle& bundle = program_->bundles()[at];
        const double share = shares_[at] * program_->rates()[group] / rate;
        if (bundle.is_path) found.push_back({program_->path(at), share});
        if (bundle.is_path || share == 0) continue;
        std::vector<ChancePath>& side = listed[static_cast<std::size_t>(bundle.side)];
        if (side.empty()) paths_.set(bundle.side).list(source, destination, side);
        const auto is_in = [&](const ChancePath& path) {
          return bundle.hops == 0 || path.channels.size() == bundle.hops;
        };
        double total = 0;
        for (const ChancePath& path : side) total += is_in(path) ? path.chance : 0;
        for (const ChancePath& path : side) {
          if (is_in(path)) found.push_back({path.channels, share * path.chance / total});
        }
      }
    }
    return merge_paths(std::move(found));
  }

  std::vector<double> costs(std::span<const double> weights) const override {
    std::vector<double> by_column(program_->columns());
    const std::scoped_lock lock(mutex_);
    program_->price(weights, by_column);
    std::vector<double> by_flow(flows().size());
    for (std::size_t flow = 0; flow < by_flow.size(); ++flow) {
      for (std::size_t group = program_->first_group(flow); group < program_->first_group(flow + 1); ++group) {
        for (std::size_t at = program_->first()[group]; at < program_->first()[group + 1]; ++at) {
          by_flow[flow] += by_column[at] * shares_[at] * program_->rates()[group] / flows()[flow].rate;
        }
      }
    }
    return by_flow;
  }

  bool has_choices() const override { return program_->generates() || program_->columns() > program_->groups(); }

  double least_cost(std::span<const double> weights) const override {
    const std::scoped_lock lock(mutex_);
    return program_->least_cost(weights);
  }

 private:
  routing::Paths paths_;
  std::shared_ptr<FlowProgram> program_;
  std::vector<double> shares_;
  mutable std::mutex mutex_;
};

}  // namespace

Bundling bundling_of(const routing::Paths& paths, Model model) {
  using enum Bundling::Grain;
  constexpr Bundling models[] = {{each_path, each_path}, {each_path, by_hops},  {each_path, all_in_one},
                                 {by_hops, by_hops},     {by_hops, all_in_one}, {all_in_one, all_in_one}};
  const routing::Algorithm& algorithm = paths.algorithm();
  if (algorithm.is_oblivious()) return oblivious_bundling(paths.drawn_side());
  if (!algorithm.has_model()) return {each_path, none, algorithm.chooser == routing::Chooser::cheapest_path};
  ensure(model != Model::draw, "this model has no bundles");
  return models[static_cast<std::size_t>(model)];
}

Bundling oblivious_bundling(routing::Side side) {
  using enum Bundling::Grain;
  return side == routing::Side::minimal ? Bundling{all_in_one, none} : Bundling{none, all_in_one};
}

void list_detours(const routing::Paths& paths, const Flow& flow, std::vector<ChancePath>& listed) {
  listed.clear();
  if (paths.valiant() != nullptr) return paths.valiant()->list_own(flow.source, flow.destination, listed);
  if (paths.detours()) paths.detours()->list(flow.source, flow.destination, listed);
}

PathKind kind_of_detour(const routing::Paths& paths, const Flow& flow, double hops) {
  if (paths.valiant() != nullptr) return PathKind::valiant;
  return paths.detours()->counts_as_minimal(flow.source, flow.destination, hops) ? PathKind::minimal : PathKind::other;
}

std::vector<double> capacities_of(const Topology& topology) {
  std::vector<double> capacities(topology.channels().size());
  std::ranges::transform(topology.channels(), capacities.begin(), &Channel::capacity);
  return capacities;
}

FlowProgram::FlowProgram(const Topology& topology, std::vector<Flow> flows, std::vector<double> rates,
                         std::vector<std::uint32_t> first_group, lp::SparseColumns sparse, std::vector<Bundle> bundles)
    : Program(capacities_of(topology), std::move(rates), std::move(sparse)),
      flows_(std::move(flows)),
      first_group_(std::move(first_group)),
      bundles_(std::move(bundles)) {}

double FlowProgram::minimal_fraction(std::span<const double> shares) const {
  double minimal = 0;
  double total = 0;
  for (std::size_t group = 0; group < groups(); ++group) {
    for (std::size_t at = first()[group]; at < first()[group + 1]; ++at) {
      total += rates()[group] * shares[at];
      if (bundles_[at].kind == PathKind::minimal) minimal += rates()[group] * shares[at];
    }
  }
  return minimal / total;
}

std::vector<ChancePath> merge_paths(std::vector<ChancePath> paths) {
  constexpr double negligible = 1e-13;
  std::ranges::stable_sort(paths, {}, &ChancePath::channels);
  std::vector<ChancePath> merged;
  for (ChancePath& path : paths) {
    if (merged.empty() || merged.back().channels != path.channels) merged.push_back({std::move(path.channels)});
    merged.back().chance += path.chance;
  }
  std::erase_if(merged, [](const ChancePath& path) { return path.chance < negligible; });
  return merged;
}

BundleShare describe(const Bundle& bundle, const lp::Column& column, double share) {
  constexpr const char* kinds[] = {"minimal", "Valiant", "non-minimal"};
  BundleShare described{kinds[static_cast<std::size_t>(bundle.kind)], bundle.kind, bundle.hops, share};
  if (bundle.is_path) described.label += " path";
  described.label +=
      bundle.hops == 0 ? ", all lengths" : fmt::format(", {} hop{}", bundle.hops, bundle.hops == 1 ? "" : "s");
  lp::Column merged = column;
  lp::merge_entries(merged);
  for (const lp::Entry& entry : merged) described.crossings.push_back({entry.row, entry.times});
  return described;
}

std::shared_ptr<const Splits> make_splits(const routing::Paths& paths, std::shared_ptr<FlowProgram> program,
                                          std::vector<double> shares) {
  return std::make_shared<ProgramSplits>(paths, std::move(program), std::move(shares));
}

}  // namespace loadline::throughput
