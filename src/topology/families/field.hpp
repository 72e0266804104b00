#pragma once

#include <cstdint>
#include <vector>

#include "core/settings.hpp"

namespace loadline::topology {

inline constexpr std::uint32_t largest_field = 1024;

bool is_prime_power(std::uint32_t number);

/// The setting `q`. Throws InputError, with the nearest values that work, unless it is a prime power from `least` up.
std::uint32_t field_order(const Settings& settings, std::uint32_t least);

/// GF(p^n). An element's number, written in base p, lists its polynomial's coefficients, the constant last.
/// For n = 1 the generator is the smallest primitive root. Otherwise it is x, and x^n is the lowest-numbered element
/// that makes x primitive.
class FiniteField {
 public:
  /// `order` must be a prime power.
  explicit FiniteField(std::uint32_t order);

  std::uint32_t add(std::uint32_t one, std::uint32_t other) const;
  std::uint32_t multiply(std::uint32_t one, std::uint32_t other) const {
    return one == 0 || other == 0 ? 0 : power(logarithms_[one] + logarithms_[other]);
  }
  std::uint32_t negative(std::uint32_t element) const { return multiply(element, prime_ - 1); }
  /// `element` must not be 0.
  std::uint32_t inverse(std::uint32_t element) const { return power(powers_.size() - logarithms_[element]); }
  /// The generator to this power.
  std::uint32_t power(std::uint32_t exponent) const { return powers_[exponent % powers_.size()]; }

 private:
  /// Lists the powers of x, given x^n, and says whether they are all the non-zero elements.
  bool generates(std::uint32_t x_to_the_n);

  std::uint32_t order_;
  std::uint32_t prime_;
  std::vector<std::uint32_t> powers_;
  std::vector<std::uint32_t> logarithms_;
};

}  // namespace loadline::topology
