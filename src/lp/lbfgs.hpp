#pragma once

#include <deque>
#include <span>
#include <vector>

namespace loadline::lp {

/// Search directions for minimising a convex function of variables that may not be negative, by limited-memory BFGS. A
/// variable that is 0 and that the gradient pushes down stays out of the direction. Single precision is enough for a
/// direction, and halves the time and memory.
class ProjectedLbfgs {
 public:
  /// `inverse_curvatures` is a first guess at the diagonal of the inverse Hessian.
  ProjectedLbfgs(std::vector<float> inverse_curvatures, std::size_t memory)
      : diagonal_(std::move(inverse_curvatures)), memory_(memory) {}

  std::vector<float> direction(std::span<const double> point, std::span<const double> gradient) const;
  /// Learns from a step, and from the change in the gradient over it.
  void add(std::vector<float> step, std::vector<float> change);
  /// Multiplies the estimate of the inverse Hessian, and so all later directions, by `factor`.
  void scale(double factor);
  /// Drops the remembered steps. Returns false if there were none.
  bool forget();

 private:
  struct Pair {
    std::vector<float> step, change;
  };
  std::vector<float> diagonal_;
  std::size_t memory_;
  std::deque<Pair> pairs_;  // The newest comes first.
};

}  // namespace loadline::lp
