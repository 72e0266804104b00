#include <map>
#include <mutex>
#include <numeric>

#include "core/deadline.hpp"
#include "core/memory.hpp"
#include "lp/parallel_sum.hpp"
#include "throughput/draw/draw.hpp"
#include "throughput/draw/leg_table.hpp"

namespace loadline::throughput {
namespace {

/// Minimal paths are listed. So are detours, unless a table of legs is smaller.
class DrawnHands final : public SmoothedDraw {
 public:
  DrawnHands(const routing::Paths& paths, std::vector<Flow> flows)
      : paths_(paths), flows_(std::move(flows)), capacities_(capacities_of(paths.topology())) {
    for (const Flow& flow : flows_) total_rate_ += flow.rate;
    if (paths.valiant() != nullptr && paths.valiant()->keys().is_plain() &&
        8 * flows_.size() > paths.topology().routers())
      legs_.emplace(paths, flows_);
    list_paths();
  }

  std::span<const Flow> flows() const override { return flows_; }
  std::span<const double> capacities() const override { return capacities_; }
  double total_rate() const override { return total_rate_; }

  Response respond(const lp::NoisyChoice& choice, bool precise) override {
    if (!precise) return respond(choice, rough_);
    rough_ = {};
    Tables<double> tables;
    return respond(choice, tables);
  }

 private:
  template <class Real>
  struct Tables {
    std::vector<Real> listed;      // Costs, and then amounts.
    std::vector<Real> first_legs;  // Costs.
    std::vector<Real> sums;        // The second legs' loads, and then the first legs' masses.
  };
  struct Listed {
    lp::SparseColumns columns;  // Two groups for each flow.
    std::vector<double> chances;
  };

  void list_flow(const Flow& flow, std::vector<ChancePath>& scratch, Listed& to) const {
    for (const routing::Side side : {routing::Side::minimal, routing::Side::detours}) {
      scratch.clear();
      if (side == routing::Side::minimal) paths_.minimal().list(flow.source, flow.destination, scratch);
      if (side == routing::Side::detours && !legs_) list_detours(paths_, flow, scratch);
      for (const auto& [channels, chance] : scratch) {
        to.columns.add_path(channels);
        to.chances.push_back(chance);
      }
      to.columns.end_group();
    }
  }

  void list_paths() {
    constexpr std::size_t piece = 64, samples = 8;
    std::vector<ChancePath> scratch;
    Listed some;
    for (std::size_t at = 0; at < samples; ++at) list_flow(flows_[at * flows_.size() / samples], scratch, some);
    require_memory((8.0 * some.columns.rows.size() + 32.0 * some.chances.size()) * flows_.size() / samples,
                   "listing the paths of ‹model=draw›", "use ‹model=3›, or fewer paths or flows");
    std::vector<Listed> parts(flows_.size() / piece + 1);
    parallel_pieces(flows_.size(), piece, [&](std::size_t begin, std::size_t end) {
      std::vector<ChancePath> own;
      for (std::size_t flow = begin; flow < end; ++flow) list_flow(flows_[flow], own, parts[begin / piece]);
    });
    for (Listed& part : parts) {
      listed_.columns.append(part.columns);
      listed_.chances.insert(listed_.chances.end(), part.chances.begin(), part.chances.end());
      part = {};
    }
  }

  template <class Real>
  Response respond(const lp::NoisyChoice& choice, Tables<Real>& tables) const {
    const std::vector<Real> weights(choice.weights.begin(), choice.weights.end());
    const std::size_t rows = weights.size();
    tables.listed.resize(listed_.chances.size());
    tables.first_legs.resize(legs_ ? legs_->first_legs() : 0);
    tables.sums.resize(rows + tables.first_legs.size());
    listed_.columns.price<Real>(weights, tables.listed);
    if (legs_) legs_->price_first_legs<Real>(weights, tables.first_legs);

    // Each piece has its own masses for all first legs, so a large table has few: one where they are doubles.
    constexpr std::size_t modest_entries = 1 << 21;
    const std::size_t work =
        flows_.size() * (legs_ ? paths_.topology().routers() : listed_.chances.size() / flows_.size());
    const std::size_t pieces = tables.sums.size() > modest_entries
                                   ? (std::is_same_v<Real, float> ? 2 : 1)
                                   : std::max<std::size_t>(2, work / (4 * tables.sums.size()));
    std::vector<std::array<double, 2>> by_flow(flows_.size());
    lp::parallel_sum(flows_.size(), pieces, std::span(tables.sums),
                     [&](std::size_t begin, std::size_t end, std::span<Real> own) {
                       choose_for<Real>(begin, end, weights, choice.noise, tables, own, by_flow);
                     });

    Response response{.loads = {tables.sums.begin(), tables.sums.begin() + rows}, .minimal_fraction = 0};
    std::vector<Real> more(rows);
    const auto add_more = [&] { std::ranges::transform(response.loads, more, response.loads.begin(), std::plus()); };
    listed_.columns.load<Real>(tables.listed, more);
    add_more();
    if (legs_) {
      legs_->load_first_legs<Real>(std::span(tables.sums).subspan(rows), more);
      add_more();
    }
    for (std::size_t flow = 0; flow < flows_.size(); ++flow) {
      response.least_cost += flows_[flow].rate * by_flow[flow][0];
      response.minimal_fraction += flows_[flow].rate * by_flow[flow][1] / total_rate_;
    }
    return response;
  }

  /// Sets each flow's least cost and minimal share in `by_flow`.
  template <class Real>
  void choose_for(std::size_t begin, std::size_t end, std::span<const Real> weights, double noise, Tables<Real>& tables,
                  std::span<Real> sums, std::span<std::array<double, 2>> by_flow) const {
    Ranking<Real> ranking(paths_.algorithm().hand);
    std::vector<Real> second_legs, second_masses;
    MergedLegs<Real> merged;
    const bool merges = legs_ && legs_->has_many_legs();
    const std::size_t listed_sides = legs_ ? 1 : 2;
    for (std::size_t index = begin; index < end; ++index) {
      const Flow& flow = flows_[index];
      const std::uint32_t* const first = &listed_.columns.first[2 * index];
      if (merges || index % 64 == 0) check_stop();
      if (legs_ && (index == begin || flows_[index - 1].destination != flow.destination)) {
        legs_->price_into(flow.destination, weights, second_legs);
        second_masses.assign(second_legs.size(), 0);
      }
      for (std::size_t side = 0; side < listed_sides; ++side) {
        Candidates<Real>& own = ranking.sides[side];
        own.resize(first[side + 1] - first[side]);
        std::copy_n(tables.listed.begin() + first[side], own.size(), own.costs.begin());
        std::copy_n(listed_.chances.begin() + first[side], own.size(), own.chances.begin());
      }
      if (merges) {
        merged.start(ranking.hopeless_cost(noise));
        legs_->merge(flow, tables.first_legs.data(), second_legs.data(), merged);
        merged.list(ranking.sides[1]);
      } else if (legs_) {
        legs_->join(flow, tables.first_legs.data(), second_legs.data(), ranking.sides[1]);
      }
      by_flow[index][0] = ranking.choose(noise);
      by_flow[index][1] = std::accumulate(ranking.sides[0].shares.begin(), ranking.sides[0].shares.end(), 0.0);
      for (std::size_t side = 0; side < listed_sides; ++side) {
        for (std::size_t at = 0; at < ranking.sides[side].size(); ++at)
          tables.listed[first[side] + at] = static_cast<Real>(flow.rate) * ranking.sides[side].shares[at];
      }
      if (!legs_) continue;
      if (merges) {
        merged.part(ranking.sides[1], flow.rate, sums.data() + weights.size(), second_masses.data());
      } else {
        legs_->part(flow, ranking.sides[1], sums.data() + weights.size(), second_masses.data());
      }
      if (index + 1 == end || flows_[index + 1].destination != flow.destination)
        legs_->load_into(flow.destination, second_masses, sums);
    }
  }

  routing::Paths paths_;
  std::vector<Flow> flows_;
  std::vector<double> capacities_;
  double total_rate_ = 0;
  std::optional<LegTable> legs_;
  Listed listed_;
  Tables<float> rough_;
};

/// Works each flow's shares out again from the weights and the noise.
class NoisySplits final : public Splits {
 public:
  NoisySplits(routing::Paths paths, std::shared_ptr<SmoothedDraw> program, lp::NoisyChoice choice)
      : paths_(std::move(paths)), program_(std::move(program)), choice_(std::move(choice)) {}

  std::span<const Flow> flows() const override { return program_->flows(); }

  std::vector<BundleShare> bundles(std::size_t flow) const override {
    std::map<std::pair<PathKind, std::size_t>, std::pair<double, lp::Column>> by_hops;
    const Sides sides = shared_out(flow);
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
    Sides sides = shared_out(flow);
    sides[0].insert(sides[0].end(), sides[1].begin(), sides[1].end());
    return merge_paths(std::move(sides[0]));
  }

  std::vector<double> costs(std::span<const double> weights) const override {
    std::vector<double> by_flow(flows().size());
    parallel_for(by_flow.size(), [&](std::size_t flow) {
      for (const std::vector<ChancePath>& side : shared_out(flow)) {
        for (const auto& [channels, share] : side) by_flow[flow] += share * cost_of(channels, weights);
      }
    });
    return by_flow;
  }

  bool has_choices() const override { return true; }

  double least_cost(std::span<const double> weights) const override {
    const std::scoped_lock lock(mutex_);
    return program_->respond({{weights.begin(), weights.end()}, choice_.noise}, true).least_cost;
  }

 private:
  using Sides = std::array<std::vector<ChancePath>, 2>;

  static double cost_of(const routing::Path& path, std::span<const double> weights) {
    double cost = 0;
    for (const ChannelId channel : path) cost += weights[channel];
    return cost;
  }

  /// With shares in place of chances.
  Sides shared_out(std::size_t index) const {
    const Flow& flow = flows()[index];
    Sides sides;
    paths_.minimal().list(flow.source, flow.destination, sides[0]);
    list_detours(paths_, flow, sides[1]);
    Ranking<double> ranking(paths_.algorithm().hand);
    for (std::size_t side = 0; side < 2; ++side) {
      ranking.sides[side].resize(sides[side].size());
      for (std::size_t at = 0; at < sides[side].size(); ++at) {
        ranking.sides[side].costs[at] = cost_of(sides[side][at].channels, choice_.weights);
        ranking.sides[side].chances[at] = sides[side][at].chance;
      }
    }
    ranking.choose(choice_.noise);
    for (std::size_t side = 0; side < 2; ++side) {
      for (std::size_t at = 0; at < sides[side].size(); ++at) sides[side][at].chance = ranking.sides[side].shares[at];
    }
    return sides;
  }

  routing::Paths paths_;
  std::shared_ptr<SmoothedDraw> program_;
  lp::NoisyChoice choice_;
  mutable std::mutex mutex_;
};

}  // namespace

std::shared_ptr<SmoothedDraw> smoothed_draw(const routing::Paths& paths, std::vector<Flow> flows) {
  return std::make_shared<DrawnHands>(paths, std::move(flows));
}

std::shared_ptr<const Splits> make_splits(const routing::Paths& paths, std::shared_ptr<SmoothedDraw> program,
                                          lp::NoisyChoice choice) {
  return std::make_shared<NoisySplits>(paths, std::move(program), std::move(choice));
}

}  // namespace loadline::throughput
