#include "core/deadline.hpp"
#include "core/parallel.hpp"
#include "throughput/draw/evaluators.hpp"
#include "throughput/draw/leg_table.hpp"
#include "throughput/draw/ranking.hpp"
#include "throughput/kernels/lanes.hpp"

namespace loadline::throughput {
namespace {

/// The legs of one pair.
template <class Real>
struct PairLegs {
  /// Reads those of the pair at position `other` of the row, and moves `next` on if it was that pair.
  PairLegs(const LegTable::Row<Real>& row, std::uint32_t other, const LegTable::Several*& next) {
    static constexpr Real certain = 1;
    const bool is_single = next->other != other;
    costs = is_single ? row.single_costs + other : row.merged_costs + next->begin;
    chances = is_single ? &certain : row.merged_chances + next->begin;
    masses = is_single ? row.single_masses + other : row.merged_masses + next->begin;
    count = is_single ? 1 : next->count;
    next += is_single ? 0 : 1;
  }
  /// No leg from `index` on costs less than this.
  Real least_cost_from(std::uint32_t index) const { return count > LegTable::most_unsorted ? costs[index] : 0; }

  const Real *costs, *chances;
  Real* masses;
  std::uint32_t count;
};

/// One flow's two rows of legs.
template <class Real>
struct FlowLegs {
  const LegTable::Row<Real>&out, &into;
  LegEnds::Ranges intermediates;
  Real losing_cost;

  /// Calls `visit(first legs, second legs)` for each intermediate, or only for those with more than one detour.
  template <class Visit>
  void for_each_intermediate(bool only_with_several, const Visit& visit) const {
    const LegTable::Several *first = out.several, *second = into.several;
    for (const auto [begin, end] : intermediates) {
      while (first->other < begin) ++first;
      while (second->other < begin) ++second;
      for (std::uint32_t via = begin;; ++via) {
        if (only_with_several) via = std::min(first->other, second->other);
        if (via >= end) break;
        visit(PairLegs<Real>(out, via, first), PairLegs<Real>(into, via, second));
      }
    }
  }
};

/// Compares each minimal path with every detour, for two candidates. `chance` is that of one intermediate. `sums` is
/// scratch space, with a vector of wins and one of savings for each minimal path.
template <class Real>
LOADLINE_VECTORISED void compare_with_legs(const FlowLegs<Real>& legs, double chance, double rate,
                                           Ranking<Real>& ranking, Real* sums) {
  using L = Lanes<Real>;
  using Vector = typename L::Vector;
  const Ramp<Real> ramp = ranking.ramp;
  const Real *const costs = ranking.minimal.costs.data(), *const chances = ranking.minimal.chances.data();
  const std::size_t paths = ranking.minimal.size;
  const auto amount = static_cast<Real>(rate * chance);

  // The intermediates with one detour, a vector of them at a time.
  const Real *const first_costs = legs.out.single_costs, *const second_costs = legs.into.single_costs;
  Real *const first_masses = legs.out.single_masses, *const second_masses = legs.into.single_masses;
  for (std::size_t path = 0; path < paths; ++path) {
    const Real cost = costs[path], own_amount = amount * chances[path];
    Vector wins{}, savings{};
    const auto compare = [&](std::size_t via, auto... counted) {
      const Vector saving = cost - L::read(first_costs + via) - L::read(second_costs + via);
      const Vector own = (ramp.detour_wins(saving) * ... * counted);
      wins += own;
      savings += (ramp.at_least_zero(saving) * ... * counted);
      L::add(first_masses + via, own_amount * own);
      L::add(second_masses + via, own_amount * own);
    };
    for (const auto [begin, end] : legs.intermediates) {
      std::size_t via = begin;
      for (; via + L::width <= end; via += L::width) compare(via);
      if (via < end) compare(via, L::first_ones(end - via));
    }
    L::write(sums + 2 * path * L::width, wins);
    L::write(sums + (2 * path + 1) * L::width, savings);
  }

  // The others one at a time, with the more numerous of their two kinds of leg in a vector.
  const Real losing_cost = legs.losing_cost;
  legs.for_each_intermediate(true, [&](PairLegs<Real> few, PairLegs<Real> many) {
    if (few.count > many.count) std::swap(few, many);
    for (std::uint32_t at = 0; at < many.count; at += L::width) {
      const Real room = losing_cost - many.least_cost_from(at);
      if (few.least_cost_from(0) >= room) break;
      const Vector leg_costs = L::read(many.costs + at);
      const Vector leg_chances = L::read(many.chances + at) * L::first_ones(many.count - at);
      Vector all_shares{};
      for (std::uint32_t leg = 0; leg < few.count && few.least_cost_from(leg) < room; ++leg) {
        const Vector detour_costs = leg_costs + few.costs[leg], drawn = leg_chances * few.chances[leg];
        Vector shares{};
        for (std::size_t path = 0; path < paths; ++path) {
          const Vector saving = costs[path] - detour_costs, wins = drawn * ramp.detour_wins(saving);
          shares += chances[path] * wins;
          L::add(sums + 2 * path * L::width, wins);
          L::add(sums + (2 * path + 1) * L::width, drawn * ramp.at_least_zero(saving));
        }
        few.masses[leg] += amount * L::sum(shares);
        all_shares += shares;
      }
      L::add(many.masses + at, amount * all_shares);
    }
  });
  for (std::size_t path = 0; path < paths; ++path, sums += 2 * L::width)
    ranking.add_outcome(path, chance * L::sum(L::read(sums)), chance * L::sum(L::read(sums + L::width)));
}

/// Divides one flow at a time among its paths, and adds its traffic to the masses of their legs.
template <class Real>
class FlowDivider {
 public:
  using Row = LegTable::Row<Real>;

  FlowDivider(const DrawQuestion& question, const LegEnds& ends, lp::Noise noise)
      : valiant_(*question.paths.valiant()), ends_(ends), ranking_(question.paths.algorithm().candidates, noise) {}

  /// `pair` is the first entry of `into.several` that is not before the flow's source.
  void divide(const Flow& flow, const Row& out, const Row& into, const LegTable::Several* pair, FlowTotals& totals) {
    const PairLegs<Real> direct(into, ends_.positions[flow.source], pair);
    Candidates<Real>& minimal = ranking_.minimal;
    minimal.size = 0;
    for (std::uint32_t at = 0; at < direct.count && std::isfinite(direct.costs[at]); ++at)
      minimal.add(direct.costs[at], direct.chances[at]);
    if (minimal.size > LegTable::most_unsorted) check_stop();

    const routing::Intermediates intermediates = valiant_.intermediates(flow.source, flow.destination);
    const FlowLegs<Real> legs{out, into, ends_.ranges_of(intermediates), ranking_.start()};
    const double chance = 1.0 / std::max(1U, intermediates.size());
    if (!ranking_.has_two_candidates()) {
      list_detours(legs, chance);
    } else if (legs.losing_cost > 0) {
      sums_.resize(std::max(sums_.size(), 2 * minimal.size * Lanes<Real>::width));
      compare_with_legs(legs, chance, flow.rate, ranking_, sums_.data());
    }
    totals.least_cost += flow.rate * ranking_.finish(intermediates.size() > 0);

    const auto rate = static_cast<Real>(flow.rate);
    for (std::size_t at = 0; at < ranking_.detours.size; ++at) {
      for (Real* const mass : listed_masses_[at]) *mass += rate * ranking_.detours.shares[at];
    }
    for (std::size_t at = 0; at < minimal.size; ++at) {
      direct.masses[at] += rate * minimal.shares[at];
      totals.minimal_rate += flow.rate * minimal.shares[at];
    }
  }

 private:
  /// With more than two candidates, the detours that can win must be ranked together.
  void list_detours(const FlowLegs<Real>& legs, double chance) {
    listed_masses_.clear();
    legs.for_each_intermediate(false, [&](const PairLegs<Real>& first, const PairLegs<Real>& second) {
      for (std::uint32_t out = 0; out < first.count && first.least_cost_from(out) < legs.losing_cost; ++out) {
        const Real room = legs.losing_cost - first.costs[out];
        for (std::uint32_t in = 0; in < second.count && second.least_cost_from(in) < room; ++in) {
          ranking_.detours.add(first.costs[out] + second.costs[in],
                               static_cast<Real>(chance) * first.chances[out] * second.chances[in]);
          listed_masses_.push_back({first.masses + out, second.masses + in});
        }
      }
    });
  }

  const routing::ValiantPaths& valiant_;
  const LegEnds& ends_;
  Ranking<Real> ranking_;
  std::vector<Real> sums_;
  std::vector<std::array<Real*, 2>> listed_masses_;  // Those of each listed detour's two legs.
};

struct TableQuestion {
  DrawQuestion question;
  std::shared_ptr<const LegTable> legs;
};

template <class Real>
class TableEngine {
 public:
  explicit TableEngine(const TableQuestion& asked) : question_(asked.question), legs_(*asked.legs) {
    // Each piece of the work has its own masses for the first legs, so the flows must be many to repay a piece.
    constexpr std::size_t flows_per_end_and_piece = 16, most_pieces = 8;
    constexpr double most_bytes_for_more_pieces = 3e8;
    const std::size_t worthwhile =
        question_.traffic.flow_bound() / (flows_per_end_and_piece * legs_.ends().routers.size());
    const auto affordable = static_cast<std::size_t>(most_bytes_for_more_pieces / (sizeof(Real) * legs_.mass_count()));
    masses_.assign(std::clamp<std::size_t>(std::min(worthwhile, affordable) / 2 * 2, 2, most_pieces),
                   LegTable::MassesOutOf<Real>(legs_.ends().routers.size()));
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
  FlowTotals divide(std::size_t piece, std::span<const Real> weights, lp::Noise noise, std::span<Real> loads) {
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
  std::vector<LegTable::MassesOutOf<Real>> masses_;
};

}  // namespace

std::shared_ptr<lp::SmoothedProgram> table_draw(const DrawQuestion& question, std::shared_ptr<const LegTable> legs) {
  return std::make_shared<EvaluatorOf<TableQuestion, TableEngine>>(TableQuestion{question, std::move(legs)});
}

}  // namespace loadline::throughput
