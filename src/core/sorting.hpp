#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "core/deadline.hpp"

namespace loadline {

/// A stable sort by `key`, for lists so long that a deadline may fall inside it.
template <class Range, class Key>
void stoppable_sort(Range& range, const Key& key) {
  std::uint16_t comparisons = 0;
  const auto before = [&](const auto& one, const auto& other) {
    if (++comparisons == 0) check_stop();
    return std::invoke(key, one) < std::invoke(key, other);
  };
  if (!std::ranges::is_sorted(range, before)) std::ranges::stable_sort(range, before);
}

}  // namespace loadline
