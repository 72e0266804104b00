#pragma once

#include <cstddef>

namespace loadline::latency {

inline constexpr std::size_t most_levels = 8;

/// A number for each speed level. A packet is at level l while each link of its route gives it at least the share
/// 1 / `Sharing::slowdown(l)`. A link's "crowding" is minus the logarithm of the probability that it does, so crowding
/// adds up along a route.
///
/// Those sums are the model's inner loop. Two halves stay in registers on any processor, where one wide vector spills.
struct Levels {
  using Half = float __attribute__((vector_size(most_levels / 2 * sizeof(float))));
  Half low{};
  Half high{};

  float operator[](std::size_t level) const { return level < 4 ? low[level] : high[level - 4]; }
  void set(std::size_t level, float value) {
    Half& half = level < 4 ? low : high;
    half[level % 4] = value;
  }
  void operator+=(const Levels& other) { *this = {low + other.low, high + other.high}; }
  Levels operator*(const Levels& other) const { return {low * other.low, high * other.high}; }
  Levels operator*(float factor) const { return {low * factor, high * factor}; }
};

/// For each level l, the chance that of l + 1 competing packets, not all belong to a class that holds `share` of them.
inline Levels not_all(float share) {
  const float square = share * share;
  const Levels::Half powers = {share, square, square * share, square * square};
  return {1 - powers, 1 - powers * (square * square)};
}

}  // namespace loadline::latency
