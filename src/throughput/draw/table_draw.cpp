#include "core/deadline.hpp"
#include "core/parallel.hpp"
#include "throughput/draw/evaluators.hpp"
#include "throughput/draw/leg_table.hpp"
#include "throughput/draw/ranking.hpp"

namespace loadline::throughput {
namespace {

/// The legs of one pair, by rising cost.
template <class Real>
struct PairLegs {
  const Real* costs;
  const Real* chances;
  Real* masses;
  std::uint32_t count;
};

/// Divides one flow at a time among its paths, and adds its traffic to the masses of their legs.
template <class Real>
class FlowDivider {
 public:
  using Row = LegTable::Row<Real>;

  FlowDivider(const DrawQuestion& question, const LegEnds& ends, double noise)
      : valiant_(*question.paths.valiant()),
        ends_(ends),
        ranking_(question.paths.algorithm().hand, noise, question.ties_go_minimally) {}

  /// `pair` is the first entry of `into.several` that is not before the flow's source.
  void divide(const Flow& flow, const Row& out, const Row& into, const LegTable::Several* pair, FlowTotals& totals) {
    const PairLegs<Real> direct = legs_at(into, ends_.positions[flow.source], pair);
    ranking_.minimal.size = 0;
    for (std::uint32_t at = 0; at < direct.count && std::isfinite(direct.costs[at]); ++at)
      ranking_.minimal.add(direct.costs[at], direct.chances[at]);
    losing_cost_ = ranking_.start();

    const routing::Intermediates intermediates = valiant_.intermediates(flow.source, flow.destination);
    rate_ = flow.rate;
    chance_ = 1.0 / std::max(1U, intermediates.size());
    if (losing_cost_ > 0) offer_detours(ends_.ranges_of(intermediates), out, into);
    totals.least_cost += flow.rate * ranking_.finish(intermediates.size() > 0);
    load_listed_detours();
    for (std::size_t at = 0; at < ranking_.minimal.size; ++at) {
      direct.masses[at] += static_cast<Real>(flow.rate * ranking_.minimal.shares[at]);
      totals.minimal_rate += flow.rate * ranking_.minimal.shares[at];
    }
  }

 private:
  static constexpr Real certain = 1;
  static constexpr std::size_t batch = 1024;

  /// Moves `pair` on if it was the one at `other`.
  static PairLegs<Real> legs_at(const Row& row, std::uint32_t other, const LegTable::Several*& pair) {
    if (pair->other != other) return {row.single_costs + other, &certain, row.single_masses + other, 1};
    const auto [end, begin, count] = *pair++;
    return {row.merged_costs + begin, row.merged_chances + begin, row.merged_masses + begin, count};
  }

  void offer_detours(const LegEnds::Ranges& ranges, const Row& out, const Row& into) {
    const bool lists_all = !ranking_.has_two_candidates();
    const LegTable::Several *first = out.several, *second = into.several;
    for (const auto [begin, end] : ranges) {
      if (!lists_all) {
        ranking_.compare_rows(out.single_costs + begin, into.single_costs + begin, end - begin, chance_, rate_,
                              out.single_masses + begin, into.single_masses + begin);
      }
      while (first->other < begin) ++first;
      while (second->other < begin) ++second;
      for (std::uint32_t via = begin;; ++via) {
        if (!lists_all) via = std::min(first->other, second->other);
        if (via >= end) break;
        list_detours_through(legs_at(out, via, first), legs_at(into, via, second));
      }
    }
  }

  void list_detours_through(const PairLegs<Real>& first, const PairLegs<Real>& second) {
    Candidates<Real>& detours = ranking_.detours;
    for (std::uint32_t out = 0; out < first.count && first.costs[out] + second.costs[0] < losing_cost_; ++out) {
      if (detours.size > batch && ranking_.has_two_candidates()) {
        check_stop();
        ranking_.compare_batch();
        load_listed_detours();
      }
      detours.reserve(detours.size + second.count);
      if (masses_.size() < detours.costs.size()) masses_.resize(detours.costs.size());
      const Real cost = first.costs[out], chance = static_cast<Real>(chance_) * first.chances[out];
      Real *const costs = detours.costs.data(), *const chances = detours.chances.data();
      std::size_t size = detours.size;
      for (std::uint32_t in = 0; in < second.count && cost + second.costs[in] < losing_cost_; ++in, ++size) {
        costs[size] = cost + second.costs[in];
        chances[size] = chance * second.chances[in];
        masses_[size] = {first.masses + out, second.masses + in};
      }
      detours.size = size;
    }
  }

  void load_listed_detours() {
    const auto rate = static_cast<Real>(rate_);
    const Real* const shares = ranking_.detours.shares.data();
    for (std::size_t at = 0, size = std::exchange(ranking_.detours.size, 0); at < size; ++at) {
      const Real amount = rate * shares[at];
      *masses_[at].first += amount;
      *masses_[at].second += amount;
    }
  }

  const routing::ValiantPaths& valiant_;
  const LegEnds& ends_;
  Ranking<Real> ranking_;
  std::vector<std::pair<Real*, Real*>> masses_;  // Of the two legs of each listed detour.
  Real losing_cost_ = 0;
  double rate_ = 0, chance_ = 0;
};

struct TableQuestion {
  DrawQuestion question;
  std::shared_ptr<const LegTable> legs;
};

template <class Real>
class TableEngine {
 public:
  explicit TableEngine(const TableQuestion& asked) : question_(asked.question), legs_(*asked.legs) {
    // Each piece of the work has its own masses for all the first legs, so the flows must be many to repay a piece.
    constexpr std::size_t flows_per_end_and_piece = 16, most_pieces = 8;
    constexpr double most_bytes_for_more_pieces = 3e8;
    const std::size_t worthwhile =
        question_.traffic.flow_bound() / (flows_per_end_and_piece * legs_.ends().routers.size());
    const auto affordable = static_cast<std::size_t>(most_bytes_for_more_pieces / (sizeof(Real) * legs_.mass_count()));
    masses_.resize(std::clamp<std::size_t>(std::min(worthwhile, affordable) / 2 * 2, 2, most_pieces));
    parallel_for(masses_.size(), [&](std::size_t piece) { masses_[piece].resize(legs_.mass_count()); });
  }

  lp::SmoothedProgram::Response respond(const lp::NoisyChoice& choice) {
    const std::vector<Real> weights(choice.weights.begin(), choice.weights.end());
    legs_.price_out_of_all<Real>(weights, out_of_);
    std::vector<FlowTotals> totals(masses_.size());
    std::vector<std::vector<Real>> loads(masses_.size() + 1, std::vector<Real>(weights.size()));
    parallel_for(masses_.size(),
                 [&](std::size_t piece) { totals[piece] = divide(piece, weights, choice.noise, loads[piece]); });
    legs_.load_out_of_all<Real>(out_of_, masses_, loads.back());
    std::vector<double> sums(weights.size());
    for (const std::vector<Real>& part : loads) std::ranges::transform(sums, part, sums.begin(), std::plus());
    return response_of(std::move(sums), totals, question_.total_rate);
  }

 private:
  FlowTotals divide(std::size_t piece, std::span<const Real> weights, double noise, std::span<Real> loads) {
    const LegEnds& ends = legs_.ends();
    FlowDivider<Real> divider(question_, ends, noise);
    LegTable::Into<Real> legs_in;
    std::vector<Flow> flows;
    FlowTotals totals;
    for (std::uint32_t destination = piece; destination < ends.routers.size(); destination += masses_.size()) {
      question_.traffic.flows_into(ends.routers[destination], flows);
      if (flows.empty()) continue;
      check_stop();
      const LegTable::Row<Real> into = legs_.price_into(destination, weights, legs_in);
      const LegTable::Several* pair = into.several;
      for (const Flow& flow : flows) {
        const std::uint32_t source = ends.positions[flow.source];
        // Positions rise with the sources' ids, unless the sources are in different components.
        if (pair != into.several && pair[-1].other >= source) pair = into.several;
        while (pair->other < source) ++pair;
        divider.divide(flow, legs_.row_out_of(source, out_of_, masses_[piece]), into, pair, totals);
      }
      legs_.load_into(destination, legs_in, loads);
    }
    return totals;
  }

  const DrawQuestion& question_;
  const LegTable& legs_;
  LegTable::OutOf<Real> out_of_;
  std::vector<std::vector<Real>> masses_;
};

}  // namespace

std::shared_ptr<lp::SmoothedProgram> table_draw(const DrawQuestion& question, std::shared_ptr<const LegTable> legs) {
  return std::make_shared<EvaluatorOf<TableQuestion, TableEngine>>(TableQuestion{question, std::move(legs)});
}

}  // namespace loadline::throughput
