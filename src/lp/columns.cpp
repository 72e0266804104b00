#include "lp/columns.hpp"

#include <limits>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "lp/parallel_sum.hpp"

namespace loadline::lp {

void merge_entries(Column& column) {
  // The table is never cleared. A position left by an earlier call is harmless, because each is checked before use.
  thread_local std::vector<std::uint32_t> position;
  std::uint32_t kept = 0;
  for (const Entry entry : column) {
    if (entry.row >= position.size()) position.resize(2 * std::size_t{entry.row} + 1);
    std::uint32_t& at = position[entry.row];
    if (at < kept && column[at].row == entry.row) {
      column[at].times += entry.times;
    } else {
      column[at = kept++] = entry;
    }
  }
  column.resize(kept);
}

Column SparseColumns::column(std::size_t index) const {
  Column entries;
  for (std::size_t at = start[index]; at < start[index + 1]; ++at) {
    entries.push_back({rows[at], times.empty() ? 1.0 : times[at]});
  }
  return entries;
}

void SparseColumns::add_path(std::span<const std::uint32_t> path) {
  rows.insert(rows.end(), path.begin(), path.end());
  if (!times.empty()) times.resize(rows.size(), 1.0);
  start.push_back(rows.size());
}

void SparseColumns::add_column(const Column& column) {
  for (const Entry& entry : column) {
    if (entry.times != 1 || !times.empty()) {
      times.resize(rows.size(), 1.0);
      times.push_back(entry.times);
    }
    rows.push_back(entry.row);
  }
  start.push_back(rows.size());
}

void SparseColumns::append(const SparseColumns& other) {
  if (rows.size() + other.rows.size() > std::numeric_limits<std::uint32_t>::max()) {
    refuse("the LP is past the limit of 2^32 listed entries; use a smaller network or fewer flows");
  }
  const std::uint32_t column_offset = columns();
  const std::uint32_t entry_offset = rows.size();
  for (std::size_t group = 1; group < other.first.size(); ++group) first.push_back(other.first[group] + column_offset);
  for (std::size_t at = 1; at < other.start.size(); ++at) start.push_back(other.start[at] + entry_offset);
  if (!other.times.empty()) {
    times.resize(rows.size(), 1.0);
    times.insert(times.end(), other.times.begin(), other.times.end());
  }
  rows.insert(rows.end(), other.rows.begin(), other.rows.end());
  if (!times.empty()) times.resize(rows.size(), 1.0);
}

template <class Real>
void SparseColumns::price(std::span<const Real> weights, std::span<Real> costs) const {
  const std::size_t piece = 1 + (std::size_t{1} << 15) * columns() / (rows.size() + columns() + 1);
  parallel_pieces(columns(), piece, [&](std::size_t begin, std::size_t end) {
    const Real* const weight = weights.data();
    const std::uint32_t* const row = rows.data();
    for (std::size_t column = begin, at = start[begin]; column < end; ++column) {
      const std::size_t last = start[column + 1];
      Real sum = 0;
      if (times.empty()) {
        for (; at + 4 <= last; at += 4)
          sum += (weight[row[at]] + weight[row[at + 1]]) + (weight[row[at + 2]] + weight[row[at + 3]]);
        for (; at < last; ++at) sum += weight[row[at]];
      } else {
        for (; at < last; ++at) sum += static_cast<Real>(times[at]) * weight[row[at]];
      }
      costs[column] = sum;
    }
  });
}

template <class Real>
void SparseColumns::load(std::span<const Real> amounts, std::span<Real> loads) const {
  const std::size_t pieces = rows.size() / (8 * loads.size() + (1 << 15));
  parallel_sum(columns(), pieces, loads, [&](std::size_t begin, std::size_t end, std::span<Real> own) {
    Real* const load = own.data();
    const std::uint32_t* const row = rows.data();
    for (std::size_t column = begin; column < end; ++column) {
      const Real amount = amounts[column];
      if (amount == 0) continue;
      const std::size_t last = start[column + 1];
      if (times.empty()) {
#pragma GCC unroll 4
        for (std::size_t at = start[column]; at < last; ++at) load[row[at]] += amount;
      } else {
        for (std::size_t at = start[column]; at < last; ++at) load[row[at]] += static_cast<Real>(times[at]) * amount;
      }
    }
  });
}

template void SparseColumns::price(std::span<const float>, std::span<float>) const;
template void SparseColumns::price(std::span<const double>, std::span<double>) const;
template void SparseColumns::load(std::span<const float>, std::span<float>) const;
template void SparseColumns::load(std::span<const double>, std::span<double>) const;

}  // namespace loadline::lp
