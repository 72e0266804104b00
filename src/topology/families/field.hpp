#pragma once

#include <cstdint>
#include <vector>

namespace loadline::topology {

/// `number` must be 2 or more.
std::uint32_t smallest_factor(std::uint32_t number);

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
