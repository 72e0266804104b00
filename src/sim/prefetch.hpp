#pragma once

#include <algorithm>
#include <span>

namespace loadline::sim {

/// Starts to load `record` into the cache.
template <class Record>
void prefetch(const Record& record) {
  __builtin_prefetch(&record);
  asm volatile("");  // Or else g++ drops the calls of a function that only prefetches.
}

/// Calls `use` on each item. With `looks_ahead`, `far` and then `near` have had the item some turns before, to prefetch
/// the records that it names and then those that they name.
template <class Item, class Far, class Near, class Use>
void for_each_prefetched(std::span<const Item> items, bool looks_ahead, const Far& far, const Near& near,
                         const Use& use) {
  constexpr std::size_t lead = 8;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (looks_ahead && index + 2 * lead < items.size()) {
      far(items[index + 2 * lead]);
      near(items[index + lead]);
    }
    use(items[index]);
  }
}

}  // namespace loadline::sim
