#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lp/columns.hpp"

namespace loadline::lp {

/// Each group divides its rate among its columns; a column loads rows; minimise the maximum utilisation, load /
/// capacity. This class holds listed columns. A derived one may add columns that are never listed, or generate more.
class Program {
 public:
  Program(std::vector<double> capacities, std::vector<double> rates, SparseColumns sparse);
  virtual ~Program() = default;

  std::span<const double> capacities() const { return capacities_; }
  std::span<const double> rates() const { return rates_; }
  std::span<const std::uint32_t> first() const { return sparse_.first; }
  std::size_t rows() const { return capacities_.size(); }
  std::size_t groups() const { return rates_.size(); }
  std::size_t columns() const { return sparse_.columns(); }

  /// costs = A' weights. These four use scratch space, so one thread calls them at a time.
  virtual void price(std::span<const float> weights, std::span<float> costs);
  virtual void price(std::span<const double> weights, std::span<double> costs);
  /// loads = A amounts.
  virtual void load(std::span<const float> amounts, std::span<float> loads);
  virtual void load(std::span<const double> amounts, std::span<double> loads);

  /// One group's columns, written out. Any thread may call it.
  virtual std::vector<Column> expand(std::size_t group) const;
  /// About how many entries expanding every group would visit.
  virtual double expanded_size() const { return static_cast<double>(sparse_.rows.size()); }

  /// Whether there are allowed columns beyond the present ones.
  virtual bool generates() const { return false; }
  /// For each group, its cheapest allowed column, present or not.
  virtual std::vector<double> least_costs(std::span<const double> weights);
  /// Their sum by the rates, and the fixed loads' cost.
  double least_cost(std::span<const double> weights);
  double fixed_cost(std::span<const double> weights) const;

  /// Gives each group its cheapest allowed column, after those that it has, and renumbers each vector in `shares`.
  /// With `prune`, generated columns go if they are dear and no vector in `shares` uses them. Returns `least_cost`.
  virtual double extend(std::span<const double> weights, std::span<std::vector<double>* const> shares, bool prune);

  /// Empty, or what each row carries besides the groups. `load` leaves it out.
  std::vector<double> fixed_loads;

 protected:
  const SparseColumns& sparse() const { return sparse_; }
  void set_columns(SparseColumns sparse) { sparse_ = std::move(sparse); }

 private:
  std::vector<double> capacities_;
  std::vector<double> rates_;
  SparseColumns sparse_;
};

/// A split and a set of prices, which need not come from the same step of a solver.
struct Point {
  std::vector<double> shares;  ///< For each column, of its group.
  std::vector<double> prices;  ///< For each row, per unit of load.
};

/// Every group on its first column, and equal prices.
Point starting_point(const Program& program);

}  // namespace loadline::lp
