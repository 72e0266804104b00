#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace loadline {

/// Items in numbered groups, all in one array. A group keeps its items in the order in which they were listed.
template <class Item>
class Grouped {
 public:
  Grouped() = default;
  /// `list(add)` must call `add(group, item)` for each item. It is called twice: to count, and to fill.
  template <class List>
  Grouped(std::size_t groups, const List& list) : first_(groups + 2) {
    list([&](std::size_t group, const Item& /*item*/) { ++first_[group + 2]; });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    items_.resize(first_.back());
    list([&](std::size_t group, const Item& item) { items_[first_[group + 1]++] = item; });
  }

  std::span<const Item> operator[](std::size_t group) const {
    return {items_.data() + first_[group], items_.data() + first_[group + 1]};
  }
  std::span<const Item> all() const { return items_; }

 private:
  std::vector<std::uint32_t> first_;
  std::vector<Item> items_;
};

}  // namespace loadline
