#pragma once

#include <cmath>

#include "lp/columns.hpp"

namespace loadline::throughput {

/// Columns whose entries are nearly all 1. The others are kept apart, so that the long loops need no factor.
struct MostlyOnes {
  lp::SparseColumns ones, others;

  void add(lp::Column& column) {
    lp::merge_entries(column);
    for (const lp::Entry& entry : column) {
      if (entry.times == 1) {
        ones.rows.push_back(entry.row);
      } else if (std::abs(entry.times) > 1e-14) {
        others.rows.push_back(entry.row);
        others.times.push_back(entry.times);
      }
    }
    for (lp::SparseColumns* sparse : {&ones, &others}) sparse->start.push_back(sparse->rows.size());
  }

  /// Empties each part as it goes.
  void append(std::vector<MostlyOnes>& parts) {
    for (MostlyOnes& part : parts) {
      ones.append(part.ones);
      others.append(part.others);
      part = {};
    }
  }
};

}  // namespace loadline::throughput
