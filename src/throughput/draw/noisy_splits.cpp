#include <map>

#include "core/parallel.hpp"
#include "throughput/draw/evaluators.hpp"
#include "throughput/draw/ranking.hpp"
#include "throughput/flow_program.hpp"
#include "throughput/oblivious.hpp"

namespace loadline::throughput {
namespace {

class NoisySplits final : public Splits {
 public:
  NoisySplits(const DrawQuestion& question, std::shared_ptr<lp::SmoothedProgram> program, lp::NoisyChoice choice,
              bool is_sampled)
      : paths_(question.paths),
        flows_(list_flows(question.traffic)),
        program_(std::move(program)),
        choice_(std::move(choice)),
        is_sampled_(is_sampled) {}

  std::span<const Flow> flows() const override { return flows_; }

  std::vector<BundleShare> bundles(std::size_t flow) const override {
    std::map<std::pair<PathKind, std::size_t>, std::pair<double, lp::Column>> by_hops;
    const Sides sides = shared_out(flow, most_described_paths);
    for (std::size_t side = 0; side < 2; ++side) {
      for (const auto& [channels, share] : sides[side]) {
        if (share == 0) continue;
        const PathKind kind = side == 0 ? PathKind::minimal : kind_of_detour(paths_, flows()[flow], channels.size());
        auto& [total, column] = by_hops[{kind, channels.size()}];
        total += share;
        for (const ChannelId channel : channels) column.push_back({channel, share});
      }
    }
    std::vector<BundleShare> found;
    for (auto& [key, bundle] : by_hops) {
      for (lp::Entry& entry : bundle.second) entry.times /= bundle.first;
      found.push_back(
          describe({key.first, false, static_cast<std::uint16_t>(key.second)}, bundle.second, bundle.first));
    }
    return found;
  }

  std::vector<ChancePath> paths(std::size_t flow) const override {
    Sides sides = shared_out(flow, is_sampled_ ? sampled_detours : HUGE_VAL);
    sides[0].insert(sides[0].end(), sides[1].begin(), sides[1].end());
    return merge_paths(std::move(sides[0]));
  }

  std::vector<double> costs(std::span<const double> weights) const override {
    std::vector<double> by_flow(flows().size());
    const double each = std::clamp(most_costed_paths / static_cast<double>(flows_.size()), 16.0, most_described_paths);
    parallel_for(by_flow.size(), [&](std::size_t flow) {
      for (const std::vector<ChancePath>& side : shared_out(flow, each)) {
        for (const auto& [channels, share] : side) by_flow[flow] += share * cost_of(channels, weights);
      }
    });
    return by_flow;
  }

  bool has_choices() const override { return true; }

  double least_cost(std::span<const double> weights) const override {
    return program_->respond({{weights.begin(), weights.end()}, choice_.noise}, true).least_cost;
  }

 private:
  // A description needs no more precision than a sample of so many paths gives: for one flow, and for all together.
  static constexpr double most_described_paths = 5e4, most_costed_paths = 5e6, sampled_detours = 256;

  using Sides = std::array<std::vector<ChancePath>, 2>;

  static double cost_of(const routing::Path& path, std::span<const double> weights) {
    double cost = 0;
    for (const ChannelId channel : path) cost += weights[channel];
    return cost;
  }

  bool has_more_detours_than(const Flow& flow, double most) const {
    const routing::ValiantPaths* const valiant = paths_.valiant();
    // Counting the intermediates is much quicker than counting the paths.
    if (valiant != nullptr && valiant->keys().is_plain() &&
        valiant->intermediates(flow.source, flow.destination).size() > most)
      return true;
    return paths_.detours()->count(flow.source, flow.destination) > most;
  }

  /// The flow's minimal paths and its detours, with shares in place of chances. Past `most` detours, so many are drawn.
  Sides shared_out(std::size_t index, double most) const {
    const Flow& flow = flows_[index];
    Sides sides;
    if (is_sampled_ || (paths_.detours() && has_more_detours_than(flow, most))) {
      Random random(paths_.seed(), index);
      sample_paths(paths_, flow, static_cast<std::uint32_t>(most), random, sides[0], sides[1]);
    } else {
      paths_.minimal().list(flow.source, flow.destination, sides[0]);
      list_detours(paths_, flow, sides[1]);
    }
    Ranking<double> ranking(paths_.algorithm().candidates, choice_.noise);
    for (const auto& [channels, chance] : sides[0]) ranking.minimal.add(cost_of(channels, choice_.weights), chance);
    ranking.start();
    for (const auto& [channels, chance] : sides[1]) ranking.detours.add(cost_of(channels, choice_.weights), chance);
    ranking.finish(!sides[1].empty());
    for (std::size_t at = 0; at < sides[0].size(); ++at) sides[0][at].chance = ranking.minimal.shares[at];
    for (std::size_t at = 0; at < sides[1].size(); ++at) sides[1][at].chance = ranking.detours.shares[at];
    return sides;
  }

  routing::Paths paths_;
  std::vector<Flow> flows_;
  std::shared_ptr<lp::SmoothedProgram> program_;
  lp::NoisyChoice choice_;
  bool is_sampled_;
};

}  // namespace

std::shared_ptr<const Splits> noisy_splits(const DrawQuestion& question, std::shared_ptr<lp::SmoothedProgram> program,
                                           lp::NoisyChoice choice, bool is_sampled) {
  return std::make_shared<NoisySplits>(question, std::move(program), std::move(choice), is_sampled);
}

}  // namespace loadline::throughput
