#include "throughput/draw/solver.hpp"

#include <numeric>

#include "core/deadline.hpp"
#include "core/memory.hpp"
#include "throughput/draw/leg_table.hpp"

namespace loadline::throughput {
namespace {

/// Rough times for the parts of one evaluation. They only decide which evaluator is used, and whether a sample pays.
namespace nanoseconds {
constexpr double listed_hop = 2, dragonfly_entry = 4, table_pair = 10, extra_leg = 25;
constexpr double path_in_rows = 0.35, path_from_merged_legs = 5, ranked_path = 50;
}  // namespace nanoseconds

bool has_plain_valiant_paths(const routing::Paths& paths) {
  return paths.valiant() != nullptr && paths.valiant()->keys().is_plain();
}

void require_table_memory(double bytes) {
  require_memory(bytes, "the table of paths for ‹model=draw›", "use ‹model=3›, or a minimal set with fewer paths");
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

double least_cost_in(lp::SmoothedProgram& program, std::span<const double> prices) {
  // The least cost does not depend on the noise, and a small noise lets more detours be passed over.
  const double noise = 1e-6 * std::ranges::max(prices);
  return noise > 0 ? program.respond({{prices.begin(), prices.end()}, {noise, 0}}, true).least_cost : 0;
}

}  // namespace

DrawSolver::DrawSolver(routing::Paths paths, const traffic::RouterTraffic& traffic, std::vector<double> minimal_loads,
                       const DrawParameters& parameters)
    : question_{std::move(paths), traffic}, parameters_(parameters) {
  set_traffic(traffic, std::move(minimal_loads));
}

/// Sums over all the flows, and a few flows from which to estimate other sums.
struct DrawSolver::FlowSurvey {
  explicit FlowSurvey(const DrawQuestion& question) {
    const routing::Paths& paths = question.paths;
    const std::uint64_t stride = question.traffic.flow_bound() / 32 + 1;
    std::vector<Flow> into;
    std::uint64_t next_example = 0;
    for (RouterId destination = 0; destination < paths.topology().routers(); ++destination) {
      check_stop();
      question.traffic.flows_into(destination, into);
      for (; next_example < into.size(); next_example += stride) examples.push_back(into[next_example]);
      next_example -= into.size();
      flows += static_cast<double>(into.size());
      for (const Flow& flow : into) {
        rate += flow.rate;
        if (has_plain_valiant_paths(paths))
          intermediates += paths.valiant()->intermediates(flow.source, flow.destination).size();
      }
    }
    Random random(1);
    std::vector<ChancePath> minimal, detours;
    for (const Flow& flow : examples) {
      sample_paths(paths, flow, 1, random, minimal, detours);
      const std::size_t hops = std::max(minimal[0].channels.size(), detours.empty() ? 0 : detours[0].channels.size());
      detour_hops += static_cast<double>(hops) / static_cast<double>(examples.size());
    }
  }

  double estimate_paths(const routing::Paths& paths) const {
    double count = 0;
    for (const Flow& flow : examples) {
      count += paths.minimal().count(flow.source, flow.destination);
      if (paths.detours()) count += paths.detours()->count(flow.source, flow.destination);
    }
    return count * flows / static_cast<double>(examples.size());
  }

  double flows = 0, rate = 0, detour_hops = 0;
  double intermediates = 0;  ///< Counted only for Valiant paths through any router.
  std::vector<Flow> examples;
};

/// An evaluator that has not been built yet.
struct DrawSolver::ExactEvaluator {
  double paths = 0, nanoseconds = 0, bytes = 0;
  bool has_many_legs = false;
  std::function<std::shared_ptr<lp::SmoothedProgram>(const DrawQuestion&)> build;
};

DrawSolver::ExactEvaluator DrawSolver::choose_evaluator(const FlowSurvey& survey) {
  const routing::Paths& paths = question_.paths;
  const bool has_two_candidates = !paths.algorithm().needs_draw();
  const auto by_listing = [&](double count) {
    return ExactEvaluator{.paths = count,
                          .nanoseconds = nanoseconds::listed_hop * survey.detour_hops * count,
                          .bytes = (4 * survey.detour_hops + 12) * count,
                          .build = listed_draw};
  };
  if (!has_plain_valiant_paths(paths)) return by_listing(survey.estimate_paths(paths));
  if (has_two_candidates && survey.intermediates > parameters_.most_paths) return {.paths = survey.intermediates};
  if (auto wiring = dragonfly_wiring(paths); wiring && wiring->groups > 2 && has_two_candidates) {
    const auto links = static_cast<double>(wiring->links);
    const double entries = 2 * links * static_cast<double>(wiring->groups) * paths.topology().routers();
    const double count = survey.intermediates * links * links;
    return {.paths = count,
            .nanoseconds = nanoseconds::path_in_rows * count * links + nanoseconds::dragonfly_entry * entries,
            .bytes = 32 * entries,
            .build = [wiring](const DrawQuestion& question) { return dragonfly_draw(question, *wiring); }};
  }
  // Where few routers send, their paths can be quicker to list than the legs between all pairs.
  const LegEnds ends(paths);
  const double least_for_table = nanoseconds::table_pair * std::pow(ends.routers.size(), 2);
  if (by_listing(survey.intermediates).nanoseconds > least_for_table / 8) return by_leg_table(survey, ends);
  ExactEvaluator listing = by_listing(survey.estimate_paths(paths));
  if (listing.nanoseconds <= least_for_table) return listing;
  ExactEvaluator table = by_leg_table(survey, ends);
  return table.bytes < listing.bytes ? table : listing;
}

DrawSolver::ExactEvaluator DrawSolver::by_leg_table(const FlowSurvey& survey, const LegEnds& ends) {
  constexpr double bytes_per_pair = 36, bytes_per_extra_leg = 60, many_legs_per_pair = 8;
  const double pairs = std::pow(ends.routers.size(), 2);
  if (leg_counts_.empty()) {
    require_table_memory(sizeof(float) * pairs);
    leg_counts_ = count_legs(question_.paths, ends);
  }
  const double legs = std::accumulate(leg_counts_.begin(), leg_counts_.end(), 0.0);
  const double extra_legs = std::max(0.0, legs - pairs);
  const double paths =
      legs == pairs ? survey.intermediates : count_valiant_paths(question_, ends, leg_counts_, parameters_.most_paths);
  const double comparing = question_.paths.algorithm().needs_draw()
                               ? nanoseconds::ranked_path * paths
                               : nanoseconds::path_in_rows * survey.intermediates +
                                     nanoseconds::path_from_merged_legs * std::max(0.0, paths - survey.intermediates);
  return {.paths = paths,
          .nanoseconds = nanoseconds::table_pair * pairs + nanoseconds::extra_leg * extra_legs + comparing,
          .bytes = legs > UINT32_MAX ? HUGE_VAL : bytes_per_pair * pairs + bytes_per_extra_leg * extra_legs,
          .has_many_legs = legs > many_legs_per_pair * pairs,
          .build = [this](const DrawQuestion& question) {
            if (!legs_) legs_ = std::make_shared<LegTable>(question.paths);
            return table_draw(question, legs_);
          }};
}

void DrawSolver::set_traffic(const traffic::RouterTraffic& traffic, std::vector<double> minimal_loads) {
  const routing::Paths& paths = question_.paths;
  whole_ = guide_ = nullptr;
  question_.traffic = traffic;
  question_.minimal_loads = std::move(minimal_loads);
  const FlowSurvey survey(question_);
  question_.total_rate = survey.rate;
  const ExactEvaluator exact = choose_evaluator(survey);
  const bool can_sample = !paths.algorithm().needs_draw();
  is_sampled_ = can_sample && exact.paths > parameters_.most_paths;
  // Channels that are not full then keep a price of 0, so that most legs merge and a sample moves little traffic.
  ties_go_minimally_ = exact.has_many_legs || is_sampled_;

  const auto channels = static_cast<double>(paths.topology().channels().size());
  const double final_crossings =
      std::max(parameters_.final_crossings, parameters_.final_crossings_per_channel * channels);
  const double guiding_crossings = parameters_.sampled_crossings_per_channel * channels;
  final_detours_ = final_crossings / survey.detour_hops;
  const double whole_nanoseconds = is_sampled_ ? nanoseconds::listed_hop * final_crossings : exact.nanoseconds;
  const bool guide_pays =
      nanoseconds::listed_hop * guiding_crossings <= parameters_.most_guiding_cost * whole_nanoseconds;
  guiding_detours_ = can_sample && guide_pays ? guiding_crossings / survey.detour_hops : 0;
  if (!is_sampled_) require_table_memory(exact.bytes);
  whole_ = is_sampled_ ? sampled_draw(question_, final_detours_, paths.seed()) : exact.build(question_);
}

lp::SmoothedLp DrawSolver::program(std::span<const double> capacities) {
  if (guiding_detours_ > 0 && !guide_) guide_ = sampled_draw(question_, guiding_detours_, question_.paths.seed());
  return {capacities,   question_.total_rate, question_.minimal_loads, whole_.get(),
          guide_.get(), ties_go_minimally_,   parameters_.smoothing};
}

double DrawSolver::least_cost(std::span<const double> prices) { return least_cost_in(*whole_, prices); }

double DrawSolver::least_cost_on_fresh_sample(std::span<const double> prices) const {
  return least_cost_in(*sampled_draw(question_, final_detours_, mixed(question_.paths.seed())), prices);
}

std::shared_ptr<const Splits> DrawSolver::splits(lp::NoisyChoice choice) const {
  return noisy_splits(question_, whole_, std::move(choice), is_sampled_);
}

}  // namespace loadline::throughput
