#pragma once

#include <algorithm>

#include "collective/selection/model.hpp"

namespace loadline::selection {

struct Prediction {
  const Fitted* fit = nullptr;
  double microseconds = 0;
  double octaves_outside = 0;  ///< How far the call lies outside the method's timings; 0 inside.
  bool eligible = true;        ///< False if another method was measured much nearer to the call.

  bool extrapolated() const { return octaves_outside > 0; }
};

struct Selection {
  std::vector<Prediction> candidates;         ///< The choice comes first, then the other eligible ones by time.
  std::optional<Prediction> library_default;  ///< Where `default` was measured.
};

/// Predictions for one collective on one number of ranks. It refers to `model`, which must outlive it.
class Selector {
 public:
  /// Without `corrected`, the formulas alone decide.
  Selector(const Model& model, const Collective& collective, std::int64_t ranks, bool corrected = true);

  /// Whether any fitted algorithm runs on this many ranks.
  bool can_select() const;
  /// Throws InputError unless `can_select()`.
  Selection select(std::int64_t bytes) const;

 private:
  /// The residuals of one message size, summed over the rank counts with weights for their nearness.
  struct Residuals {
    double size_octave = 0;
    double weight = 0;
    double weighted_sum = 0;
  };
  struct Curve {
    const Fitted* fit = nullptr;
    double rank_octaves_outside = 0;
    std::ranges::minmax_result<Point> by_size;  ///< Its smallest and its largest timing.
    std::vector<Residuals> residuals;
  };
  Prediction predict(const Curve& curve, std::int64_t bytes) const;

  const Collective* collective_;
  std::int64_t ranks_;
  std::vector<Curve> curves_;
};

}  // namespace loadline::selection
