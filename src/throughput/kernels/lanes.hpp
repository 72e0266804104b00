#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/vectorised.hpp"

namespace loadline::throughput {

/// Unless told otherwise, as many values as one 256-bit register holds.
template <class Real, std::size_t Width = 32 / sizeof(Real)>
struct Lanes {
  using Vector [[gnu::vector_size(Width * sizeof(Real))]] = Real;
  static constexpr std::size_t width = Width;

  [[gnu::always_inline]] static Vector read(const Real* from) {
    Vector lanes;
    std::memcpy(&lanes, from, sizeof lanes);
    return lanes;
  }
  [[gnu::always_inline]] static void write(Real* to, Vector lanes) { std::memcpy(to, &lanes, sizeof lanes); }
  [[gnu::always_inline]] static void add(Real* to, Vector lanes) { write(to, read(to) + lanes); }
  /// Four vectors of four lanes.
  struct Square {
    Vector rows[4];
  };
  [[gnu::always_inline]] static Square transposed(const Square& square) {
    const Vector* const rows = square.rows;
    const Vector low_first = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
    const Vector low_second = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
    const Vector high_first = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
    const Vector high_second = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
    return {{__builtin_shufflevector(low_first, low_second, 0, 1, 4, 5),
             __builtin_shufflevector(low_first, low_second, 2, 3, 6, 7),
             __builtin_shufflevector(high_first, high_second, 0, 1, 4, 5),
             __builtin_shufflevector(high_first, high_second, 2, 3, 6, 7)}};
  }
  /// 1 in each lane whose bit is set, and 0 in the others.
  [[gnu::always_inline]] static Vector ones_at(unsigned bits) { return read(&masks[(bits % (1U << width)) * width]); }
  [[gnu::always_inline]] static Vector first_ones(std::size_t count) {
    return ones_at((1U << (count < width ? count : width)) - 1);
  }
  [[gnu::always_inline]] static Real sum(Vector lanes) {
    if constexpr (width == 8) {
      lanes += __builtin_shufflevector(lanes, lanes, 4, 5, 6, 7, 0, 1, 2, 3);
      lanes += __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1, 6, 7, 4, 5);
    } else {
      lanes += __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1);
    }
    return lanes[0] + lanes[1];
  }

 private:
  alignas(32) static constexpr auto masks = [] {
    std::array<Real, (Width << Width)> all{};
    for (std::size_t at = 0; at < all.size(); ++at) all[at] = static_cast<Real>(at / Width >> at % Width & 1);
    return all;
  }();
};

constexpr std::size_t rounded_up(std::size_t count, std::size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

}  // namespace loadline::throughput
