#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

// Compiles a leaf function once for AVX2 and once for any x86-64; the loader picks. Clang cannot clone templates, and
// sanitizers are not ready when the loader picks.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define LOADLINE_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define LOADLINE_VECTORISED
#endif

namespace loadline::throughput {

/// As many values as one 256-bit register holds.
template <class Real>
struct Lanes {
  using Vector [[gnu::vector_size(32)]] = Real;
  using Integers =
      decltype(Vector{} == Vector{});  // As wide as `Real`, so that comparing them selects among `Vector`s.
  static constexpr std::size_t width = 32 / sizeof(Real);

  [[gnu::always_inline]] static Vector read(const Real* from) {
    Vector lanes;
    std::memcpy(&lanes, from, sizeof lanes);
    return lanes;
  }
  [[gnu::always_inline]] static void write(Real* to, Vector lanes) { std::memcpy(to, &lanes, sizeof lanes); }
  [[gnu::always_inline]] static void add(Real* to, Vector lanes) { write(to, read(to) + lanes); }
  /// A shuffle stays one instruction in the clones, where g++ builds `value - Vector{}` lane by lane.
  [[gnu::always_inline]] static Vector all(Real value) {
    const Vector first{value};
    if constexpr (width == 8) {
      return __builtin_shufflevector(first, first, 0, 0, 0, 0, 0, 0, 0, 0);
    } else {
      return __builtin_shufflevector(first, first, 0, 0, 0, 0);
    }
  }
  /// first + second - base, lane by lane.
  [[gnu::always_inline]] static Integers sum_of_counts(const std::int16_t* first, const std::int16_t* second,
                                                       std::size_t base) {
    using Counts [[gnu::vector_size(width * sizeof(std::int16_t))]] = std::conditional_t<true, std::int16_t, Real>;
    Counts a;
    Counts b;
    std::memcpy(&a, first, sizeof a);
    std::memcpy(&b, second, sizeof b);
    return __builtin_convertvector(a + b - static_cast<std::int16_t>(base), Integers);
  }
  /// table[index] lane by lane, or 0 where the index is outside the table.
  [[gnu::always_inline]] static Vector look_up(Vector table, Integers indices) {
#ifdef __clang__
    Vector found;
    for (std::size_t lane = 0; lane < width; ++lane) found[lane] = table[indices[lane] & (width - 1)];
#else
    const Vector found = __builtin_shuffle(table, indices);
#endif
    return (indices & -static_cast<int>(width)) == 0 ? found : Vector{};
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
};

constexpr std::size_t rounded_up(std::size_t count, std::size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

}  // namespace loadline::throughput
