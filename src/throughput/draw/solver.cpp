#include "throughput/draw/solver.hpp"

#include <numeric>

#include "core/deadline.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "throughput/draw/evaluators.hpp"
#include "throughput/draw/leg_table.hpp"

namespace loadline::throughput {
namespace {

/// Sums over all flows, and a few flows from which to estimate the rest.
struct FlowSurvey {
  double flows = 0, rate = 0;
  double intermediates = 0;  ///< Only for Valiant paths through any router.
  std::vector<Flow> examples;
};

bool has_plain_valiant_paths(const routing::Paths& paths) {
  return paths.valiant() != nullptr && paths.valiant()->keys().is_plain();
}

FlowSurvey survey_flows(const routing::Paths& paths, const traffic::RouterTraffic& traffic) {
  constexpr std::uint64_t examples = 32;
  const std::uint64_t stride = traffic.flow_bound() / examples + 1;
  FlowSurvey survey;
  std::vector<Flow> flows;
  std::uint64_t next_example = 0;
  for (RouterId destination = 0; destination < paths.topology().routers(); ++destination) {
    check_stop();
    traffic.flows_into(destination, flows);
    for (; next_example < flows.size(); next_example += stride) survey.examples.push_back(flows[next_example]);
    next_example -= flows.size();
    survey.flows += static_cast<double>(flows.size());
    for (const Flow& flow : flows) {
      survey.rate += flow.rate;
      if (has_plain_valiant_paths(paths))
        survey.intermediates += paths.valiant()->intermediates(flow.source, flow.destination).size();
    }
  }
  return survey;
}

template <class Measure>
double mean_over(std::span<const Flow> flows, const Measure& measure) {
  double sum = 0;
  for (const Flow& flow : flows) sum += measure(flow);
  return sum / static_cast<double>(flows.size());
}

double mean_detour_hops(const routing::Paths& paths, std::span<const Flow> flows) {
  Random random(1);
  std::vector<ChancePath> minimal, detours;
  return mean_over(flows, [&](const Flow& flow) {
    sample_paths(paths, flow, 1, random, minimal, detours);
    return static_cast<double>(std::max(minimal[0].channels.size(), detours.empty() ? 0 : detours[0].channels.size()));
  });
}

/// The number of Valiant paths over all flows, or any number over `most` if there are more than that.
double count_valiant_paths(const DrawQuestion& question, const LegEnds& ends, std::span<const float> legs,
                           double most) {
  const std::size_t size = ends.routers.size();
  std::vector<float> into(size);
  std::vector<Flow> flows;
  double paths = 0;
  for (std::size_t to = 0; to < size && paths <= most; ++to) {
    check_stop();
    question.traffic.flows_into(ends.routers[to], flows);
    for (std::size_t via = 0; via < size && !flows.empty(); ++via) into[via] = legs[via * size + to];
    for (const Flow& flow : flows) {
      const float* const out = &legs[ends.positions[flow.source] * size];
      float own = 0;
      for (const auto [begin, end] :
           ends.ranges_of(question.paths.valiant()->intermediates(flow.source, flow.destination))) {
        const std::size_t first = begin, last = end;
#pragma omp simd reduction(+ : own) simdlen(16)
        for (std::size_t via = first; via < last; ++via) own += out[via] * into[via];
      }
      paths += own;
    }
  }
  return paths;
}

/// An exact evaluator that has not been built yet.
struct ExactEvaluator {
  double paths = 0;
  double nanoseconds = 0;  ///< A rough time for one evaluation, which only decides whether a sample would pay.
  double bytes = 0;
  bool has_many_legs = false;
  std::function<std::shared_ptr<lp::SmoothedProgram>(const DrawQuestion&)> build;
};

constexpr double nanoseconds_per_listed_hop = 2;

ExactEvaluator by_dragonfly_tables(const FlowSurvey& survey, DragonflyWiring wiring) {
  const auto links = static_cast<double>(wiring.links);
  const double entries = 2 * links * static_cast<double>(wiring.size * wiring.groups * wiring.groups);
  const double paths = survey.intermediates * links * links;
  return {paths, 0.25 * paths * links + 4 * entries, 32 * entries, false,
          [wiring = std::move(wiring)](const DrawQuestion& question) { return dragonfly_draw(question, wiring); }};
}

ExactEvaluator by_listing(const routing::Paths& paths, const FlowSurvey& survey, double hops) {
  const double count = survey.flows * mean_over(survey.examples, [&](const Flow& flow) {
                         return paths.minimal().count(flow.source, flow.destination) +
                                (paths.detours() ? paths.detours()->count(flow.source, flow.destination) : 0);
                       });
  return {count, nanoseconds_per_listed_hop * hops * count, (4 * hops + 12) * count, false, listed_draw};
}

}  // namespace

DrawSolver::DrawSolver(routing::Paths paths, const traffic::RouterTraffic& traffic, const DrawParameters& parameters)
    : paths_(std::move(paths)), traffic_(traffic), parameters_(parameters) {
  set_traffic(traffic);
}

void DrawSolver::set_traffic(const traffic::RouterTraffic& traffic) {
  traffic_ = traffic;
  whole_ = guide_ = nullptr;
  const FlowSurvey survey = survey_flows(paths_, traffic_);
  total_rate_ = survey.rate;
  const double hops = mean_detour_hops(paths_, survey.examples);
  const routing::Hand hand = paths_.algorithm().hand;
  const bool has_two_candidates = hand.minimal == 1 && hand.detours == 1;
  const double most_paths = has_two_candidates ? parameters_.most_paths : HUGE_VAL;

  const auto choose = [&]() -> ExactEvaluator {
    if (!has_plain_valiant_paths(paths_)) return by_listing(paths_, survey, hops);
    if (survey.intermediates > most_paths) return {.paths = survey.intermediates};
    if (auto wiring = dragonfly_wiring(paths_);
        wiring && wiring->groups > 2 && has_two_candidates && parameters_.allows_dragonfly_tables)
      return by_dragonfly_tables(survey, std::move(*wiring));
    const LegEnds ends(paths_);
    const double pairs = std::pow(ends.routers.size(), 2);
    // Where few routers send, their paths are fewer than the legs between all pairs.
    if (!parameters_.allows_leg_table || (!legs_ && 4 * hops * survey.intermediates < pairs))
      return by_listing(paths_, survey, hops);
    require_memory(28 * pairs, "the table of paths for ‹model=draw›", "use ‹model=3› or a smaller network");
    if (!leg_counts_) leg_counts_ = std::make_shared<std::vector<float>>(count_legs(paths_, ends));
    const double legs = std::accumulate(leg_counts_->begin(), leg_counts_->end(), 0.0);
    const double paths = count_valiant_paths({paths_, traffic_}, ends, *leg_counts_, most_paths);
    const double with_several = std::max(0.0, paths - survey.intermediates);
    return {paths,
            7 * pairs + 25 * std::max(0.0, legs - pairs) + 0.35 * survey.intermediates +
                (has_two_candidates ? 5 : 50) * (has_two_candidates ? with_several : paths),
            legs > UINT32_MAX ? HUGE_VAL : 36 * pairs + 60 * std::max(0.0, legs - pairs), legs > 8 * pairs,
            [this](const DrawQuestion& question) {
              if (!legs_) legs_ = std::make_shared<LegTable>(paths_);
              return table_draw(question, legs_);
            }};
  };
  const ExactEvaluator exact = choose();
  is_sampled_ = exact.paths > most_paths;
  ties_go_minimally_ = exact.has_many_legs || is_sampled_;

  const double wanted =
      parameters_.sampled_crossings_per_channel * static_cast<double>(paths_.topology().channels().size());
  const double crossings = std::min(is_sampled_ ? std::max(wanted, parameters_.least_final_crossings) : wanted,
                                    parameters_.most_sampled_crossings);
  sampled_detours_ = crossings / hops;
  wants_guide_ = !is_sampled_ && has_two_candidates &&
                 nanoseconds_per_listed_hop * crossings <= parameters_.most_guiding_cost * exact.nanoseconds;
  if (is_sampled_) {
    whole_ = draw_sample(paths_.seed());
    return;
  }
  require_memory(exact.bytes, "the table of paths for ‹model=draw›",
                 "use ‹model=3›, or a minimal set with fewer paths");
  whole_ = exact.build({paths_, traffic_, total_rate_, ties_go_minimally_});
}

std::shared_ptr<lp::SmoothedProgram> DrawSolver::draw_sample(std::uint64_t seed) const {
  return sampled_draw({paths_, traffic_, total_rate_, ties_go_minimally_}, sampled_detours_, seed);
}

lp::SmoothedLp DrawSolver::program(std::span<const double> capacities) {
  if (wants_guide_ && !guide_) guide_ = draw_sample(paths_.seed());
  return {capacities, total_rate_, whole_.get(), guide_.get(), parameters_.smoothing};
}

namespace {

double least_cost_in(lp::SmoothedProgram& program, std::span<const double> prices) {
  // The least cost does not depend on the noise, and a small one lets more detours be passed over.
  const double noise = 1e-6 * std::ranges::max(prices);
  return noise > 0 ? program.respond({{prices.begin(), prices.end()}, noise}, true).least_cost : 0;
}

}  // namespace

double DrawSolver::least_cost(std::span<const double> prices) { return least_cost_in(*whole_, prices); }

double DrawSolver::sampling_error(std::span<const double> prices) {
  return std::abs(least_cost_in(*draw_sample(mixed(paths_.seed())), prices) / least_cost(prices) - 1);
}

std::shared_ptr<const Splits> DrawSolver::splits(lp::NoisyChoice choice) const {
  return noisy_splits({paths_, traffic_, total_rate_, ties_go_minimally_}, whole_, std::move(choice), is_sampled_);
}

}  // namespace loadline::throughput
