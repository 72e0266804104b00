#include "collective/selection/select.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"

namespace loadline::selection {
namespace {

constexpr double cache_line_bytes = 64;
/// How much further from its timings than the nearest a method may guess: an octave, and rounding.
constexpr double eligible_octaves = 1.001;

/// Messages within a cache line cost the same, so they lie close together and share their residuals.
double size_octave(std::int64_t bytes) { return std::log2(static_cast<double>(bytes) + cache_line_bytes); }

/// A residual's weight at a distance in octaves. Its tail is heavy, so far from the timings they all count alike.
double nearness(double octaves) {
  constexpr double width = 0.2;
  const double spread = 1 + (octaves / width) * (octaves / width);
  return 1 / (spread * spread);
}

double outside(double value, double least, double most) { return std::max({0.0, least - value, value - most}); }

}  // namespace

Selector::Selector(const Model& model, const Collective& collective, std::int64_t ranks, bool corrected)
    : collective_(&collective), ranks_(ranks) {
  for (const Fitted& fit : model.fits) {
    if (fit.method.collective != &collective || !fit.method.algorithm->runs_on(ranks)) continue;
    const double beyond =
        outside(std::log2(ranks), std::log2(fit.points.front().ranks), std::log2(fit.points.back().ranks));
    Curve& curve = curves_.emplace_back(Curve{&fit, beyond, std::ranges::minmax(fit.points, {}, &Point::bytes)});
    if (!corrected) continue;
    std::map<std::int64_t, Residuals> by_size;
    for (const Point& point : fit.points) {
      const double weight = nearness(std::log2(static_cast<double>(point.ranks) / ranks));
      Residuals& sums = by_size[point.bytes];
      sums.weight += weight;
      sums.weighted_sum += weight * std::log(point.microseconds / fit.formula(point.ranks, point.bytes));
    }
    for (const auto& [bytes, sums] : by_size) {
      curve.residuals.push_back({size_octave(bytes), sums.weight, sums.weighted_sum});
    }
  }
}

bool Selector::can_select() const {
  return std::ranges::any_of(curves_, [](const Curve& curve) { return !curve.fit->method.algorithm->is_default(); });
}

Prediction Selector::predict(const Curve& curve, std::int64_t bytes) const {
  const double octave = size_octave(bytes);
  double weight = 0;
  double sum = 0;
  for (const Residuals& residuals : curve.residuals) {
    const double near = nearness(residuals.size_octave - octave);
    weight += near * residuals.weight;
    sum += near * residuals.weighted_sum;
  }
  return {curve.fit, curve.fit->formula(ranks_, bytes) * (weight > 0 ? std::exp(sum / weight) : 1),
          curve.rank_octaves_outside +
              outside(octave, size_octave(curve.by_size.min.bytes), size_octave(curve.by_size.max.bytes))};
}

Selection Selector::select(std::int64_t bytes) const {
  if (!can_select()) {
    refuse("the model has no {} algorithm that runs on {} ranks; fit timings of one", collective_->name, ranks_);
  }
  Selection selection;
  for (const Curve& curve : curves_) {
    const Prediction prediction = predict(curve, collective_->has_size() ? bytes : 0);
    if (!curve.fit->method.algorithm->is_default()) {
      selection.candidates.push_back(prediction);
    } else if (!prediction.extrapolated()) {
      selection.library_default = prediction;
    }
  }
  // An algorithm that was timed on small messages alone must not win the large ones on a guess.
  const double nearest = std::ranges::min(selection.candidates, {}, &Prediction::octaves_outside).octaves_outside;
  for (Prediction& one : selection.candidates) one.eligible = one.octaves_outside <= nearest + eligible_octaves;
  std::ranges::stable_sort(selection.candidates, {},
                           [](const Prediction& one) { return std::pair(!one.eligible, one.microseconds); });
  return selection;
}

}  // namespace loadline::selection
