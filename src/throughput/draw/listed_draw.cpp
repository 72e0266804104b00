#include "core/deadline.hpp"
#include "lp/parallel_sum.hpp"
#include "throughput/draw/evaluators.hpp"
#include "throughput/draw/ranking.hpp"
#include "throughput/flow_program.hpp"

namespace loadline::throughput {
namespace {

/// The paths of some flows, one after another. Each flow's minimal paths come before its detours.
struct PathLists {
  struct Entry {
    double rate = 0;
    std::uint32_t minimal = 0, detours = 0, crossings = 0;
    bool has_even_detours = false;  ///< Their chances are then not stored.
  };
  std::vector<Entry> flows;
  std::vector<std::uint32_t> paths;  ///< Each is its number of hops, followed by its channels.
  std::vector<double> chances;

  void add(double rate, std::span<const ChancePath> minimal, std::span<ChancePath> detours) {
    // Paths of one length in a row make the loops over their hops predictable.
    std::ranges::sort(detours, {}, [](const ChancePath& path) { return path.channels.size(); });
    const bool even =
        std::ranges::all_of(detours, [&](const ChancePath& path) { return path.chance == detours[0].chance; });
    const std::size_t start = paths.size();
    const auto add_path = [&](const ChancePath& path, bool with_chance) {
      paths.push_back(path.channels.size());
      paths.insert(paths.end(), path.channels.begin(), path.channels.end());
      if (with_chance) chances.push_back(path.chance);
    };
    for (const ChancePath& path : minimal) add_path(path, true);
    for (const ChancePath& path : detours) add_path(path, !even);
    flows.push_back({rate, static_cast<std::uint32_t>(minimal.size()), static_cast<std::uint32_t>(detours.size()),
                     static_cast<std::uint32_t>(paths.size() - start), even});
  }
};

/// The loads are those of minimal routing, which are exact, plus what the listed choices change. A sample is then
/// noisy only in the traffic that it moves.
struct ListedQuestion {
  DrawQuestion question;
  std::vector<PathLists> pieces;
};

template <class Real>
class ListedEngine {
 public:
  explicit ListedEngine(const ListedQuestion& asked) : asked_(asked) {}

  lp::SmoothedProgram::Response respond(const lp::NoisyChoice& choice) {
    weights_.assign(choice.weights.begin(), choice.weights.end());
    std::vector<Real> changes(weights_.size());
    std::vector<FlowTotals> totals(asked_.pieces.size());
    std::size_t entries = 0;
    for (const PathLists& piece : asked_.pieces) entries += piece.paths.size();
    const auto divide_pieces = [&](std::size_t begin, std::size_t end, std::span<Real> own) {
      Ranking<Real> ranking(asked_.question.paths.algorithm().candidates, choice.noise);
      for (std::size_t piece = begin; piece < end; ++piece)
        totals[piece] = divide(asked_.pieces[piece], ranking, own.data());
    };
    lp::parallel_sum(totals.size(), entries / (16 * changes.size()), std::span(changes), divide_pieces);

    std::vector<double> loads = asked_.question.minimal_loads;
    FlowTotals& all_minimal = totals.emplace_back(FlowTotals{0, asked_.question.total_rate});
    for (std::size_t channel = 0; channel < loads.size(); ++channel) {
      all_minimal.least_cost += loads[channel] * choice.weights[channel];
      loads[channel] += changes[channel];
    }
    return response_of(std::move(loads), totals, asked_.question.total_rate);
  }

 private:
  /// Both move `path` on to the next.
  Real price(const std::uint32_t*& path) const {
    Real cost = 0;
    for (std::uint32_t hops = *path++; hops > 0; --hops) cost += weights_[*path++];
    return cost;
  }
  static void load(const std::uint32_t*& path, Real amount, Real* loads) {
    const std::uint32_t hops = *path++;
    for (std::uint32_t hop = 0; hop < hops && amount != 0; ++hop) loads[path[hop]] += amount;
    path += hops;
  }

  FlowTotals divide(const PathLists& lists, Ranking<Real>& ranking, Real* changes) const {
    check_stop();
    FlowTotals totals;
    const std::uint32_t* first_path = lists.paths.data();
    const double* chances = lists.chances.data();
    for (const PathLists::Entry& flow : lists.flows) {
      if (flow.minimal == 1 && flow.detours > 0 && flow.has_even_detours && ranking.has_two_candidates()) {
        divide_simply(flow, first_path, ranking.ramp, changes, totals);
      } else {
        divide_by_ranking(flow, first_path, chances, ranking, changes, totals);
      }
      first_path += flow.crossings;
      chances += flow.minimal + (flow.has_even_detours ? 0 : flow.detours);
    }
    return totals;
  }

  /// The common case, which needs only one pass over the detours.
  void divide_simply(const PathLists::Entry& flow, const std::uint32_t* minimal, Ramp<Real> ramp, Real* changes,
                     FlowTotals& totals) const {
    const std::uint32_t* path = minimal;
    const Real cost = price(path), each = static_cast<Real>(flow.rate) / static_cast<Real>(flow.detours);
    if (ramp.detour_wins(cost) == 0) return;
    double wins = 0, savings = 0;
    for (std::uint32_t left = flow.detours; left > 0; --left) {
      const std::uint32_t* detour = path;
      const Real saving = cost - price(path), own = ramp.detour_wins(saving);
      load(detour, each * own, changes);
      wins += own;
      savings += ramp.at_least_zero(saving);
    }
    load(minimal, static_cast<Real>(-each * wins), changes);
    totals.least_cost -= each * savings;
    totals.minimal_rate -= each * wins;
  }

  void divide_by_ranking(const PathLists::Entry& flow, const std::uint32_t* first_path, const double* chances,
                         Ranking<Real>& ranking, Real* changes, FlowTotals& totals) const {
    Candidates<Real>&minimal = ranking.minimal, &detours = ranking.detours;
    const std::uint32_t* path = first_path;
    minimal.size = 0;
    while (minimal.size < flow.minimal) minimal.add(price(path), static_cast<Real>(*chances++));
    if (ranking.start() == 0) return;
    const Real even_chance = Real{1} / static_cast<Real>(std::max(flow.detours, 1U));
    while (detours.size < flow.detours)
      detours.add(price(path), flow.has_even_detours ? even_chance : static_cast<Real>(*chances++));
    totals.least_cost += flow.rate * ranking.finish(flow.detours > 0);
    path = first_path;
    for (std::size_t at = 0; at < minimal.size; ++at) {
      const double change = flow.rate * (minimal.shares[at] - minimal.chances[at]);
      load(path, static_cast<Real>(change), changes);
      totals.least_cost -= flow.rate * minimal.chances[at] * minimal.costs[at];
      totals.minimal_rate += change;
    }
    for (std::size_t at = 0; at < detours.size; ++at)
      load(path, static_cast<Real>(flow.rate) * detours.shares[at], changes);
  }

  const ListedQuestion& asked_;
  std::vector<Real> weights_;
};

/// `add_flows(flows, destination, lists)` lists the paths of the flows into one destination.
template <class AddFlows>
std::shared_ptr<lp::SmoothedProgram> list_paths(const DrawQuestion& question, const AddFlows& add_flows) {
  const RouterId routers = question.paths.topology().routers();
  ListedQuestion asked{question, std::vector<PathLists>(std::min<std::size_t>(routers, 64))};
  parallel_for(asked.pieces.size(), [&](std::size_t piece) {
    std::vector<Flow> flows;
    for (RouterId destination = piece; destination < routers; destination += asked.pieces.size()) {
      question.traffic.flows_into(destination, flows);
      add_flows(flows, destination, asked.pieces[piece]);
    }
    asked.pieces[piece].paths.shrink_to_fit();
  });
  return std::make_shared<EvaluatorOf<ListedQuestion, ListedEngine>>(std::move(asked));
}

}  // namespace

void sample_paths(const routing::Paths& paths, const Flow& flow, std::uint32_t count, Random& random,
                  std::vector<ChancePath>& minimal, std::vector<ChancePath>& detours) {
  constexpr std::uint32_t most_minimal = 256;  // Each is compared with every detour.
  const routing::MinimalPaths& legs = paths.minimal();
  const auto reset = [](std::vector<ChancePath>& listed, std::size_t size) {
    listed.resize(size);
    for (ChancePath& path : listed) {
      path.channels.clear();
      path.chance = 1.0 / static_cast<double>(size);
    }
  };
  const std::uint32_t minimal_count = std::min(count, most_minimal);
  if (minimal_count > 1 && legs.count(flow.source, flow.destination) <= minimal_count) {
    legs.list(flow.source, flow.destination, minimal);
  } else {
    reset(minimal, minimal_count);
    for (ChancePath& path : minimal) legs.sample(flow.source, flow.destination, random, path.channels);
  }

  const routing::ValiantPaths* const valiant = paths.valiant();
  if (valiant == nullptr || !valiant->keys().is_plain()) {
    reset(detours, paths.detours() ? count : 0);
    for (ChancePath& path : detours) paths.detours()->draw(flow.source, flow.destination, random, path.channels);
    return;
  }
  // Stratified: one intermediate from each of `count` equal stretches.
  const routing::Intermediates intermediates = valiant->intermediates(flow.source, flow.destination);
  const std::uint64_t choices = intermediates.size();
  reset(detours, choices > 0 ? count : 0);
  for (std::size_t at = 0; at < detours.size(); ++at) {
    const RouterId via = intermediates[(at * choices + random.below(choices)) / count];
    legs.sample(flow.source, via, random, detours[at].channels);
    legs.sample(via, flow.destination, random, detours[at].channels);
  }
}

std::shared_ptr<lp::SmoothedProgram> listed_draw(const DrawQuestion& question) {
  return list_paths(question, [&](std::span<const Flow> flows, RouterId /*destination*/, PathLists& lists) {
    std::vector<ChancePath> minimal, detours;
    for (const Flow& flow : flows) {
      check_stop();
      question.paths.minimal().list(flow.source, flow.destination, minimal);
      list_detours(question.paths, flow, detours);
      lists.add(flow.rate, minimal, detours);
    }
  });
}

std::shared_ptr<lp::SmoothedProgram> sampled_draw(const DrawQuestion& question, double detours, std::uint64_t seed) {
  constexpr double most_for_one_flow = 1 << 14;
  const double rate_per_draw = question.total_rate / detours;
  return list_paths(question, [&](std::span<const Flow> flows, RouterId destination, PathLists& lists) {
    check_stop();
    std::vector<ChancePath> minimal, drawn;
    Random random(seed, destination);
    for (const Flow& flow : flows) {
      // A flow that is too light for one draw gets it by chance, and then stands for as much traffic as any draw.
      const double quota = flow.rate / rate_per_draw;
      if (quota < 1 && random.unit() >= quota) continue;
      const auto count = static_cast<std::uint32_t>(std::clamp(std::round(quota), 1.0, most_for_one_flow));
      sample_paths(question.paths, flow, count, random, minimal, drawn);
      lists.add(std::max(flow.rate, rate_per_draw), minimal, drawn);
    }
  });
}

}  // namespace loadline::throughput
