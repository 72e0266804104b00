#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "collective/timing/transport.hpp"

namespace loadline::collective {

/// A radix heap: much quicker than `EventQueue` when thousands of events wait, but ties leave in the order in which
/// they came, and no event may be earlier than the last one taken.
class RadixQueue {
 public:
  double next_time() const { return filled_ == 0 ? never : buckets_[std::countr_zero(filled_)].earliest; }

  void push(Event event) {
    // The bits of positive doubles are in the order of their values.
    const int index = std::bit_width(std::bit_cast<std::uint64_t>(event.time) ^ last_);
    Bucket& bucket = buckets_[index];
    bucket.events.push_back(event);
    bucket.earliest = std::min(bucket.earliest, event.time);
    filled_ |= std::uint64_t{1} << index;
  }

  /// The events that tie with the last one taken, in the order in which they will leave.
  std::span<const Event> ties() const { return std::span(buckets_[0].events).subspan(taken_); }

  Event take_next() {
    if (const int first = std::countr_zero(filled_); first > 0) {
      last_ = std::bit_cast<std::uint64_t>(buckets_[first].earliest);
      for (const Event event : buckets_[first].events) push(event);
      clear(first);
    }
    const Event event = buckets_[0].events[taken_++];
    if (taken_ == buckets_[0].events.size()) clear(0);
    return event;
  }

 private:
  /// Bucket i has the times whose highest bit that differs from `last_` is the i-th.
  struct Bucket {
    std::vector<Event> events;
    double earliest = never;
  };

  void clear(int index) {
    buckets_[index].events.clear();
    buckets_[index].earliest = never;
    filled_ &= ~(std::uint64_t{1} << index);
    taken_ = 0;
  }

  std::array<Bucket, 64> buckets_;
  std::uint64_t filled_ = 0;
  std::uint64_t last_ = 0;
  std::size_t taken_ = 0;  ///< Of bucket 0.
};

}  // namespace loadline::collective
