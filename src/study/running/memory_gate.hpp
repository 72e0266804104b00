#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

namespace loadline::study {

/// Lets work in, first come first served, while the sum of its estimates fits a budget. Work that exceeds the budget
/// runs alone.
class MemoryGate {
 public:
  explicit MemoryGate(double budget_bytes) : budget_(budget_bytes) {}

  /// Waits until `bytes` fit, and holds them while the result lives.
  std::shared_ptr<void> enter(double bytes) {
    bytes = std::min(bytes, budget_);
    std::unique_lock lock(mutex_);
    const std::uint64_t ticket = tickets_++;
    changed_.wait(lock, [&] { return ticket == admitted_ && (inside_ == 0 || held_ + bytes <= budget_); });
    ++admitted_;
    ++inside_;
    held_ += bytes;
    changed_.notify_all();
    return {nullptr, [this, bytes](void* /*none*/) { leave(bytes); }};
  }

 private:
  void leave(double bytes) {
    const std::scoped_lock lock(mutex_);
    --inside_;
    held_ -= bytes;
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  double budget_;
  double held_ = 0;
  unsigned inside_ = 0;
  std::uint64_t tickets_ = 0;
  std::uint64_t admitted_ = 0;
};

}  // namespace loadline::study
