#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "loadline/traffic.hpp"

// Traffic written out pair by pair, to check the library against.
namespace loadline::test {

using Dense = std::vector<std::vector<double>>;

inline Dense dense(const Demand& demand) {
  Dense matrix(demand.terminals(), std::vector<double>(demand.terminals()));
  for (const Rate& rate : demand.rates()) matrix[rate.source][rate.destination] += rate.rate;
  for (const Block& block : demand.blocks()) {
    for (TerminalId i = 0; i < block.sources; ++i) {
      for (TerminalId j = 0; j < block.destinations; ++j) {
        matrix[block.senders()[i]][block.receivers()[j]] += block.rate;
      }
    }
  }
  return matrix;
}

inline Dense dense(const std::string& topology, const std::string& traffic, const TrafficOptions& options = {}) {
  return dense(make_traffic(make_topology(topology), traffic, options));
}

/// Whether every entry is `rate(source, destination)`, up to rounding.
template <class Formula>
bool follows(const Dense& matrix, const Formula& rate) {
  const int size = static_cast<int>(matrix.size());
  for (int source = 0; source < size; ++source) {
    for (int destination = 0; destination < size; ++destination) {
      if (std::abs(matrix[source][destination] - rate(source, destination)) > 1e-12) return false;
    }
  }
  return size > 0;
}

}  // namespace loadline::test
