#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/deadline.hpp"

namespace loadline::analysis {

struct Match {
  std::uint32_t row = 0;
  std::uint32_t column = 0;
  std::uint32_t count = 0;
};

/// A perfect matching of greatest weight, where row r stands for `rows[r]` equal senders and column c for `columns[c]`
/// equal receivers. Both sum to the same. `weights` is stored row by row, as double or std::uint16_t.
/// Where all the counts are equal, each row is matched with one column.
template <class Weight>
std::vector<Match> heaviest_matching(std::span<const Weight> weights, std::span<const std::uint32_t> rows,
                                     std::span<const std::uint32_t> columns, const Deadline& deadline);

}  // namespace loadline::analysis
