#include "topology/families/field.hpp"

#include "core/error.hpp"

namespace loadline::topology {

std::uint32_t smallest_factor(std::uint32_t number) {
  std::uint32_t factor = 2;
  while (number % factor != 0) ++factor;
  return factor;
}

FiniteField::FiniteField(std::uint32_t order) : order_(order), prime_(smallest_factor(order)), logarithms_(order) {
  std::uint32_t x_to_the_n = 1;
  while (!generates(x_to_the_n)) ensure(++x_to_the_n < order, "a field's order must be a prime power");
  for (std::uint32_t exponent = 0; exponent < powers_.size(); ++exponent) logarithms_[powers_[exponent]] = exponent;
}

bool FiniteField::generates(std::uint32_t x_to_the_n) {
  powers_.clear();
  std::uint32_t element = 1;
  do {
    powers_.push_back(element);
    const std::uint32_t shifted = element * prime_;
    element = shifted % order_;
    for (std::uint32_t carry = shifted / order_; carry > 0; --carry) element = add(element, x_to_the_n);
  } while (element != 1 && powers_.size() < order_);
  return powers_.size() == order_ - 1;
}

std::uint32_t FiniteField::add(std::uint32_t one, std::uint32_t other) const {
  std::uint32_t sum = 0;
  for (std::uint32_t place = 1; place < order_; place *= prime_) sum += (one / place + other / place) % prime_ * place;
  return sum;
}

}  // namespace loadline::topology
