#pragma once

#include <limits>
#include <optional>

#include "lp/polish.hpp"

namespace loadline::lp {

/// Restarted primal-dual hybrid gradient, in single precision, on min over splits, max over prices of
/// prices' A amounts. It only calls `price` and `load`. Its bounds are estimates until they are certified.
class FirstOrder {
 public:
  /// With a `ceiling`, it minimises the total load instead, keeping each row under ceiling times capacity.
  FirstOrder(Program& program, const Point& start, std::optional<double> ceiling = {});

  /// One step. Every few steps it also updates the bounds, generates columns and may restart.
  void step();

  /// From `first_step` on, the split is polished toward this gap whenever the lower bound has settled.
  void aim_for(double gap, std::size_t first_step);

  /// Where columns are generated, the present ones can leave the prices free to wander, and then the bound stalls.
  /// This steadies them: by their mean over each class of `alike_rows`, or with none, over the restarts.
  void steady_prices(std::vector<std::uint32_t> alike_rows);

  std::size_t steps() const { return steps_ + polishing_steps_; }
  /// The split with the least maximum utilisation and the prices with the highest lower bound; under a ceiling, the
  /// latest of each.
  const Point& best() const { return best_; }
  double max_utilisation() const { return max_utilisation_; }
  double lower_bound() const { return lower_bound_; }
  /// Under a ceiling: the total load of `best`, over a lower bound on it, minus 1.
  double excess_load() const { return excess_load_; }
  /// Under a ceiling: the split that it started from, on the program's present columns.
  const std::vector<double>& start() const { return start_; }

 private:
  struct Iterate {
    std::vector<float> amounts, prices, loads, costs;
  };
  struct Measure {
    double max_utilisation = 0;
    double lower_bound = 0;
    double excess_load = 0;
    double split_error = 0;
    double price_error = 0;

    double error() const { return split_error + price_error; }
  };

  void begin_at(const std::vector<double>& shares);
  void lengthen_dear_rows();
  void price(Iterate& iterate);
  void primal_dual_step();
  bool is_time_to_polish(const Measure& reached) const;
  void polishing_step();
  void move_prices(float step);
  void advance(std::vector<float> Iterate::*part, float share_of_mean);
  void review();
  Measure measure(const Iterate& iterate, double least_cost) const;
  Measure record(const Iterate& iterate);
  void restart(const Measure& reached);
  void generate();
  void average_alike_prices();
  std::vector<double> weights_of(const Iterate& iterate) const;

  Program& program_;
  std::optional<double> ceiling_;
  std::vector<float> capacities_, even_row_steps_, row_steps_;
  ColumnSteps column_steps_;
  Iterate now_, next_, mean_, anchor_;
  double step_size_ = 1, primal_weight_ = 0, mean_weight_ = 0;
  double error_at_restart_ = std::numeric_limits<double>::infinity(), last_error_ = error_at_restart_;
  std::size_t steps_ = 0, steps_at_restart_ = 0, attempts_ = 0;

  double gap_ = 0;
  std::optional<Polish> polish_;
  std::size_t polishing_steps_ = 0, next_polish_ = 0;

  bool steadies_ = false;
  std::vector<std::uint32_t> alike_rows_;
  std::vector<double> mean_prices_;

  Point best_;
  std::vector<double> start_;
  double max_utilisation_ = std::numeric_limits<double>::infinity(), lower_bound_ = 0, excess_load_ = max_utilisation_;
};

}  // namespace loadline::lp
