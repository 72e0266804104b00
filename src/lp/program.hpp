// The one form of LP that this module solves, and its terms.
//
// Each *group* (a flow of traffic) divides its *rate* among its *columns* (its paths, or bundles of paths). A column
// puts load on some *rows* (channels); the matrix A holds that load for one unit on each column. A *split* gives each
// column its *share* of its group, and share times rate is the column's *amount*. The objective is to minimise the
// maximum *utilisation*, which is a row's load over its capacity. The throughput is 1 over the maximum utilisation, so
// a `lower_bound` in this module gives the upper bound on the throughput, and a `max_utilisation` gives the lower one.
// An optional second solve minimises the total load, under a *ceiling* on the utilisation.
//
// The dual variables are a *price* for each row. A column's *cost* is the sum of price times load over its rows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lp/columns.hpp"

namespace loadline::lp {

/// An LP whose columns are stored. A derived class may add columns that it never stores, or generate more on demand.
class Program {
 public:
  Program(std::vector<double> capacities, std::vector<double> rates, SparseColumns sparse);
  virtual ~Program() = default;

  std::span<const double> capacities() const { return capacities_; }
  void set_capacities(std::span<const double> capacities) { capacities_.assign(capacities.begin(), capacities.end()); }
  std::span<const double> rates() const { return rates_; }
  /// Group g owns the columns first()[g] .. first()[g + 1] - 1.
  std::span<const std::uint32_t> first() const { return sparse_.first; }
  std::size_t rows() const { return capacities_.size(); }
  std::size_t groups() const { return rates_.size(); }
  std::size_t columns() const { return sparse_.columns(); }

  /// Computes each column's cost: costs = A' weights. The weights are the prices, or 1 plus the prices when the total
  /// load is minimised. `price` and `load` use scratch space, so only one thread may call them at a time.
  virtual void price(std::span<const float> weights, std::span<float> costs);
  virtual void price(std::span<const double> weights, std::span<double> costs);
  /// loads = A amounts.
  virtual void load(std::span<const float> amounts, std::span<float> loads);
  virtual void load(std::span<const double> amounts, std::span<double> loads);

  /// The entries of one group's columns, including columns that are not stored. Any thread may call it.
  virtual std::vector<Column> expand(std::size_t group) const;
  /// An estimate of the number of entries that `expand` gives for all groups together.
  virtual double expanded_size() const { return static_cast<double>(sparse_.rows.size()); }

  /// Whether it uses column generation, so that there are allowed columns beyond the present ones.
  virtual bool generates() const { return false; }
  /// For each group, the cost of its cheapest allowed column, whether or not that has been generated.
  virtual std::vector<double> least_costs(std::span<const double> weights);
  /// The least that any split can cost: the sum of rate times `least_costs`, plus `fixed_cost`.
  double least_cost(std::span<const double> weights);
  /// The cost of the fixed loads.
  double fixed_cost(std::span<const double> weights) const;

  /// Appends each group's cheapest allowed column, if it is missing, and renumbers each vector in `shares` to match.
  /// With `prune`, it drops generated columns that are expensive and that no vector in `shares` uses.
  /// Returns `least_cost`.
  virtual double generate_columns(std::span<const double> weights, std::span<std::vector<double>* const> shares,
                                  bool prune);

  /// Empty, or for each row a constant load that belongs to no group. `load` leaves it out.
  std::vector<double> fixed_loads;

 protected:
  const SparseColumns& sparse() const { return sparse_; }
  void set_columns(SparseColumns sparse) { sparse_ = std::move(sparse); }

 private:
  std::vector<double> capacities_;
  std::vector<double> rates_;
  SparseColumns sparse_;
};

/// A primal and a dual solution, which need not come from the same step of a solver.
struct Point {
  std::vector<double> shares;  ///< One for each column.
  std::vector<double> prices;  ///< One for each row, per unit of load.
};

/// The cold start: every group uses only its first column, and all prices are equal.
Point starting_point(const Program& program);

}  // namespace loadline::lp
