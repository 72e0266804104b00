#pragma once

#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "collective/selection/timings.hpp"
#include "loadline/run.hpp"

namespace loadline::selection {

/// One method's formula with its parameters, and the timings that correct it.
struct Fitted {
  Method method;
  std::int64_t fanout = 4;
  std::int64_t element_bytes = 1;
  double latency = 0;         ///< Microseconds for each message.
  double per_byte = 0;        ///< Microseconds for each byte.
  double child_cost = 1;      ///< From 0 to 1: see `Call`.
  std::vector<Point> points;  ///< By ranks and then bytes, each pair once; never empty.

  Cost cost(std::int64_t ranks, std::int64_t bytes) const;
  /// Microseconds by the formula alone.
  double formula(std::int64_t ranks, std::int64_t bytes) const;
  /// The median over `points` of how far the formula is off, as a fraction of the timing.
  double typical_error() const;
};

struct Model {
  std::vector<Fitted> fits;

  /// Those with an algorithm to select, by ascending id.
  std::vector<const Collective*> selectable() const;
};

struct Fitting {
  Model model;
  std::vector<std::string> notes;  ///< Names the methods that had too few timings.
  bool stopped = false;            ///< A limit came first, and `model` lacks some methods.
};

/// Fits each method separately. `fanout` is the chain fan-out under which the timings were taken.
/// Throws InputError unless some algorithm other than `default` has enough timings.
Fitting fit_model(std::span<const Timing> timings, std::int64_t fanout, const RunControl& control = {});

void write_model(std::ostream& out, const Model& model);
/// Throws InputError if the file is no model, is damaged, or has a format version other than 1.
Model read_model(const std::string& path);

}  // namespace loadline::selection
