#pragma once

#include "throughput/draw/evaluators.hpp"

namespace loadline::throughput {

struct LegEnds;

struct DrawParameters {
  /// Up to so many candidate sets, their LP is small enough for the simplex method to be the quickest.
  double most_quick_sets = 2000;
  double most_exact_sets = 1e6;  ///< Past so many, an exact solve takes a sample of them.
  /// Past so many paths over all flows, a sample stands in for the candidate sets, and the bounds are not proved.
  double most_paths = 1e10;
  /// The detours of a guiding sample cross each channel about so many times.
  double sampled_crossings_per_channel = 600;
  /// A sample that stands in for the candidate sets has so many crossings in all, or so many per channel if that is
  /// more.
  double final_crossings = 2e7, final_crossings_per_channel = 60;
  /// A sample guides an exact solve where one evaluation of it takes at most this share of an exact one's time.
  double most_guiding_cost = 0.2;
  lp::SmoothingParameters smoothing;
};

/// Solves `Model::draw` without storing a candidate set: see `lp::solve_smoothed`. It keeps its tables of paths from
/// one solve to the next. One thread may call it at a time.
class DrawSolver {
 public:
  /// Throws InputError if its tables would not fit in memory. Some traffic must cross a channel. `minimal_loads` are
  /// the loads of that traffic under minimal routing.
  DrawSolver(routing::Paths paths, const traffic::RouterTraffic& traffic, std::vector<double> minimal_loads,
             const DrawParameters& parameters = {});

  void set_traffic(const traffic::RouterTraffic& traffic, std::vector<double> minimal_loads);
  /// Whether the paths are so many that every answer is for a seeded sample of the candidate sets.
  bool is_sampled() const { return is_sampled_; }

  /// The LP, for `lp::solve_smoothed` and `lp::minimise_load`.
  lp::SmoothedLp program(std::span<const double> capacities);
  /// The sum over the flows of rate times the mean cost of the cheapest candidate.
  double least_cost(std::span<const double> prices);
  double least_cost_on_fresh_sample(std::span<const double> prices) const;
  /// They stay valid whatever is asked of the solver afterwards.
  std::shared_ptr<const Splits> splits(lp::NoisyChoice choice) const;

 private:
  struct FlowSurvey;
  struct ExactEvaluator;

  ExactEvaluator choose_evaluator(const FlowSurvey& survey);
  ExactEvaluator by_leg_table(const FlowSurvey& survey, const LegEnds& ends);

  DrawQuestion question_;
  DrawParameters parameters_;
  std::vector<float> leg_counts_;
  std::shared_ptr<const LegTable> legs_;
  std::shared_ptr<lp::SmoothedProgram> whole_, guide_;
  double final_detours_ = 0, guiding_detours_ = 0;  // The sizes of the two samples. With no guide, the second is 0.
  bool is_sampled_ = false, ties_go_minimally_ = false;
};

}  // namespace loadline::throughput
