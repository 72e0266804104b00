#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace loadline::lp {

struct Entry {
  std::uint32_t row = 0;
  double times = 0;  ///< The load on the row for each unit that the column carries.
};

/// A row may appear more than once; its entries add up.
using Column = std::vector<Entry>;

/// Replaces the entries of each row by one entry with their sum.
void merge_entries(Column& column);

/// A matrix in compressed sparse column form, with its columns ordered by group.
struct SparseColumns {
  std::vector<std::uint32_t> first = {0};  ///< Group g owns the columns first[g] .. first[g + 1] - 1.
  std::vector<std::uint32_t> start = {0};  ///< Column j owns the entries start[j] .. start[j + 1] - 1.
  std::vector<std::uint32_t> rows;
  std::vector<double> times;  ///< Empty while every entry is 1, as on paths.

  std::size_t columns() const { return start.size() - 1; }
  std::span<const std::uint32_t> rows_of(std::size_t column) const {
    return {rows.data() + start[column], rows.data() + start[column + 1]};
  }
  Column column(std::size_t index) const;
  void add_path(std::span<const std::uint32_t> path);
  void add_column(const Column& column);
  void end_group() { first.push_back(columns()); }
  void append(const SparseColumns& other);

  /// costs = A' weights and loads = A amounts, for float and double.
  template <class Real>
  void price(std::span<const Real> weights, std::span<Real> costs) const;
  template <class Real>
  void load(std::span<const Real> amounts, std::span<Real> loads) const;
};

}  // namespace loadline::lp
