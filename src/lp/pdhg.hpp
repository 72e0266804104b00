#pragma once

#include <cmath>
#include <optional>

#include "lp/polish.hpp"

namespace loadline::lp {

/// What PDHG has learnt about the scale of an LP. A warm start reuses it.
struct StepSizes {
  double step_size = 1;
  double primal_weight = 1;  ///< Prices move by step_size times this, and amounts by step_size divided by it.
};

/// The restarted primal-dual hybrid gradient method (PDHG), with the adaptive steps and restarts of PDLP (Applegate et
/// al.). It finds a saddle point of dot(prices, A * amounts), which the split minimises and the prices maximise. It
/// uses the matrix only through `Program::price` and `Program::load`. It works in single precision, so its bounds are
/// estimates until `certify` has checked them.
class Pdhg {
 public:
  /// It minimises the maximum utilisation. Given a `ceiling`, it minimises the total load instead, while keeping the
  /// maximum utilisation under the ceiling.
  Pdhg(Program& program, const Point& start, const PdhgParameters& parameters, std::optional<double> ceiling = {});

  /// Allows polishing toward this gap, from step `first_step` on.
  void polish_toward(double gap, std::size_t first_step);
  /// Says that the start is the solution of a similar LP, whose solve ended with these step sizes.
  void warm_start(StepSizes sizes);

  /// Takes one step. Every few steps it also updates the bounds, and may restart and generate columns.
  void step();

  std::size_t steps() const { return steps_ + polishing_steps_; }
  StepSizes step_sizes() const { return {step_size_, primal_weight_}; }
  /// The split with the least maximum utilisation so far, and the prices with the highest lower bound. Under a ceiling,
  /// the latest or the mean split, whichever was better at the last review.
  const Point& best() const { return best_; }
  double max_utilisation() const { return max_utilisation_; }
  double lower_bound() const { return lower_bound_; }
  /// Under a ceiling: the relative gap between the total load of `best` and a lower bound on it.
  double load_gap() const { return load_gap_; }
  /// Under a ceiling: the starting split, renumbered for the columns that the program has now.
  const std::vector<double>& start() const { return start_; }

 private:
  struct Iterate {
    std::vector<float> amounts, prices, loads, costs;
  };
  struct Quality {
    double max_utilisation = 0;
    double lower_bound = 0;
    double load_gap = 0;
    // The duality gap, divided into the part that a better split would remove and the part that better prices would.
    double primal_error = 0;
    double dual_error = 0;

    double error() const { return primal_error + dual_error; }
  };

  void begin_at(const std::vector<double>& shares);
  void lengthen_steps_of_expensive_rows();
  void price(Iterate& iterate);
  void primal_dual_step();
  void move_prices(float step);
  void advance(std::vector<float> Iterate::*part, float share_of_mean);
  void review();
  Quality measure(const Iterate& iterate, double least_cost) const;
  Quality record(const Iterate& iterate);
  void restart(const Quality& reached);
  void polish_if_due(const Iterate& iterate, const Quality& reached);
  void polishing_step();
  void generate_columns();
  bool is_stabilised() const { return !ceiling_ && steps() >= parameters_.steps_before_stabilising; }
  std::vector<double> weights_of(const Iterate& iterate) const;

  Program& program_;
  PdhgParameters parameters_;
  std::optional<double> ceiling_;
  std::vector<float> capacities_, base_row_steps_, row_steps_;
  ColumnSteps column_steps_;
  Iterate now_, next_, mean_, at_restart_;  // `mean_` is the average since the last restart.
  double step_size_ = 1, primal_weight_ = 0, mean_weight_ = 0;
  double error_at_restart_ = HUGE_VAL, last_error_ = HUGE_VAL;
  std::size_t steps_ = 0, steps_at_restart_ = 0, attempts_ = 0;

  double gap_ = 0;
  std::optional<Polish> polish_;
  std::size_t polishing_steps_ = 0, next_polish_ = 0;

  std::vector<double> moving_average_;

  Point best_;
  std::vector<double> start_;
  double max_utilisation_ = HUGE_VAL, lower_bound_ = 0, load_gap_ = HUGE_VAL;
};

}  // namespace loadline::lp
