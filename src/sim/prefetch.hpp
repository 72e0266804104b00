#pragma once

#include <span>

namespace loadline::sim {

/// Starts to load a record into the cache.
inline void prefetch(const void* record) {
  __builtin_prefetch(record);
  asm volatile("");  // Or else g++ drops the calls of a function that only prefetches.
}

/// Calls `use` on each item. `far` and then `near` have had the item some turns before, to prefetch the records that it
/// names and then those that they name.
template <class Item, class Far, class Near, class Use>
void for_each_prefetched(std::span<const Item> items, const Far& far, const Near& near, const Use& use) {
  constexpr std::size_t lead = 8;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index + 2 * lead < items.size()) far(items[index + 2 * lead]);
    if (index + lead < items.size()) near(items[index + lead]);
    use(items[index]);
  }
}

}  // namespace loadline::sim
