#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "collective/selection/model.hpp"
#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace loadline::selection {
namespace {

/// Huber's threshold on log(timing / formula): a timing further off than this has no more influence.
constexpr double outlier_threshold = 0.2;
constexpr int reweightings = 25;
/// For the first weights: this many bytes take as long as a message's latency.
constexpr double guessed_latency_bytes = 4096;
/// The share of the loss that a later child cost must save.
constexpr double least_gain = 1e-3;
/// In order of preference, which decides when the timings cannot, as with one rank count.
constexpr double child_costs[] = {1, 0.75, 0.5, 0.35, 0.2, 0.1, 0.05, 0.02, 0.01, 0};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Weighted least squares for latency and time per byte, with neither below zero.
class NormalEquations {
 public:
  void add(Cost cost, double time, double weight) {
    mm_ += weight * cost.messages * cost.messages;
    mb_ += weight * cost.messages * cost.bytes;
    bb_ += weight * cost.bytes * cost.bytes;
    mt_ += weight * cost.messages * time;
    bt_ += weight * cost.bytes * time;
  }

  void solve(Fitted& fit) const {
    const double determinant = mm_ * bb_ - mb_ * mb_;
    const bool separable = determinant > 1e-12 * mm_ * bb_;
    const double per_byte = separable ? (mm_ * bt_ - mb_ * mt_) / determinant : 0;
    fit.per_byte = per_byte > 0 ? std::min(per_byte, bt_ / bb_) : 0;
    // Above zero, so that an empty message has a time whose logarithm can be taken.
    fit.latency = std::max((mt_ - mb_ * fit.per_byte) / mm_, 1e-9 * mt_ / mm_);
  }

 private:
  double mm_ = 0, mb_ = 0, bb_ = 0, mt_ = 0, bt_ = 0;
};

/// Sets the two linear parameters by iterated reweighting, and returns Huber's loss. Errors are relative, or the
/// largest messages alone would decide.
double regress(Fitted& fit) {
  std::vector<Cost> costs;
  std::vector<double> weights;
  for (const Point& point : fit.points) {
    costs.push_back(fit.cost(point.ranks, point.bytes));
    weights.push_back(1 / (point.microseconds * (costs.back().messages + costs.back().bytes / guessed_latency_bytes)));
  }
  double loss = 0;
  for (int round = 0; round < reweightings; ++round) {
    NormalEquations equations;
    for (std::size_t i = 0; i < costs.size(); ++i) equations.add(costs[i], fit.points[i].microseconds, weights[i]);
    equations.solve(fit);
    loss = 0;
    for (std::size_t i = 0; i < costs.size(); ++i) {
      const double time = fit.points[i].microseconds;
      const double formula = fit.latency * costs[i].messages + fit.per_byte * costs[i].bytes;
      const double off = std::abs(std::log(time / formula));
      const double pull = std::min(off, outlier_threshold);
      loss += pull * (off - pull / 2);
      weights[i] = outlier_threshold / std::max(off, outlier_threshold) / (formula * time);
    }
  }
  return loss;
}

/// The benchmarks start at one element, so a reduction's smallest message tells its type.
std::int64_t element_bytes_of(const Fitted& fit) {
  if (!fit.method.collective->reduces()) return 1;
  const std::int64_t smallest = std::ranges::min(fit.points, {}, &Point::bytes).bytes;
  return smallest <= 8 ? std::max<std::int64_t>(smallest, 1) : 4;
}

Fitted best_fit(Fitted fit) {
  fit.element_bytes = element_bytes_of(fit);
  Fitted best;
  double least = std::numeric_limits<double>::infinity();
  for (const double child_cost : child_costs) {
    fit.child_cost = child_cost;
    if (const double loss = regress(fit); loss < least * (1 - least_gain) - 1e-12) {
      least = loss;
      best = fit;
    }
  }
  return best;
}

/// One unfitted entry for each method. Repeats of a point become their median.
std::vector<Fitted> by_method(std::span<const Timing> timings, std::int64_t fanout) {
  struct Repeats {
    Method method;
    std::map<std::pair<std::int64_t, std::int64_t>, std::vector<double>> times;
  };
  std::map<std::tuple<int, int, std::int64_t>, Repeats> groups;
  for (const auto& [method, point] : timings) {
    Repeats& group = groups[{method.collective->id, method.algorithm->id, method.segment_bytes}];
    group.method = method;
    group.times[{point.ranks, point.bytes}].push_back(point.microseconds);
  }
  std::vector<Fitted> fits;
  for (const auto& [key, group] : groups) {
    Fitted& fit = fits.emplace_back(Fitted{.method = group.method, .fanout = fanout});
    for (const auto& [at, times] : group.times) fit.points.push_back({at.first, at.second, median(times)});
  }
  return fits;
}

/// Why the method cannot be fitted, or nothing. It needs a timing more than it has linear parameters.
std::optional<std::string> shortage(const Fitted& fit) {
  const auto& [collective, algorithm, segment_bytes] = fit.method;
  const std::string name = fmt::format("{} {}", collective->name, algorithm->name);
  if (!collective->has_size()) {
    if (fit.points.size() >= 2 || !algorithm->runs_on(3)) return std::nullopt;
    return name + " has 1 rank count and needs 2";
  }
  std::set<std::int64_t> sizes;
  for (const Point& point : fit.points) sizes.insert(point.bytes);
  if (fit.points.size() >= 3 && sizes.size() >= 2) return std::nullopt;
  return fmt::format("{} has {} timing(s) at {} message size(s) and needs at least 3 at 2", name, fit.points.size(),
                     sizes.size());
}

}  // namespace

Cost Fitted::cost(std::int64_t ranks, std::int64_t bytes) const {
  const auto real = [](std::int64_t whole) { return static_cast<double>(whole); };
  return method.algorithm->cost(
      {real(ranks), real(bytes), real(method.segment_bytes), real(fanout), real(element_bytes), child_cost});
}

double Fitted::formula(std::int64_t ranks, std::int64_t bytes) const {
  const Cost path = cost(ranks, bytes);
  return latency * path.messages + per_byte * path.bytes;
}

double Fitted::typical_error() const {
  std::vector<double> errors;
  errors.reserve(points.size());
  for (const Point& point : points) {
    errors.push_back(std::abs(formula(point.ranks, point.bytes) / point.microseconds - 1));
  }
  return median(std::move(errors));
}

std::vector<const Collective*> Model::selectable() const {
  std::vector<const Collective*> found;
  for (const Collective& collective : collectives()) {
    const auto offers = [&](const Fitted& fit) {
      return fit.method.collective == &collective && !fit.method.algorithm->is_default();
    };
    if (std::ranges::any_of(fits, offers)) found.push_back(&collective);
  }
  return found;
}

Fitting fit_model(std::span<const Timing> timings, std::int64_t fanout, const RunControl& control) {
  const Deadline deadline(control);
  Fitting fitting;
  std::vector<std::string> shortages;
  for (Fitted& fit : by_method(timings, fanout)) {
    fitting.stopped = deadline.should_stop();
    if (fitting.stopped) return fitting;
    if (const auto lack = shortage(fit)) {
      fitting.notes.push_back("Left out, with too few timings: " + shortages.emplace_back(*lack) + ".");
    } else {
      fitting.model.fits.push_back(best_fit(std::move(fit)));
    }
  }
  if (!fitting.model.selectable().empty()) return fitting;
  if (!shortages.empty()) refuse("too few timings to fit: {}; measure more points", joined(shortages, "; "));
  refuse(
      "the timings hold only `default`, which is Open MPI's own choice and is never selected; "
      "add timings with an algorithm forced, as loadline-measure takes them");
}

}  // namespace loadline::selection
