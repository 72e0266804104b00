#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <queue>
#include <string>
#include <unordered_map>

namespace loadline::study {

/// Keeps the values that were made last, within a budget of memory. Threads that want the same one at once make it only
/// once.
template <class Value>
class Memo {
 public:
  /// The last `least_kept` values stay whatever their size.
  Memo(std::size_t least_kept, std::function<double(const Value&)> bytes_of)
      : least_kept_(least_kept), bytes_of_(std::move(bytes_of)) {}

  /// If `make` throws, nothing is kept.
  template <class Make>
  std::shared_ptr<const Value> get(const std::string& key, const Make& make) {
    const std::shared_ptr<Entry> entry = find(key);
    const std::scoped_lock lock(entry->mutex);
    if (!entry->value) {
      entry->value = std::make_shared<const Value>(make());
      keep(key, bytes_of_(*entry->value));
    }
    return entry->value;
  }

 private:
  struct Entry {
    std::mutex mutex;
    std::shared_ptr<const Value> value;
  };

  std::shared_ptr<Entry> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Entry>& entry = entries_[key];
    if (!entry) entry = std::make_shared<Entry>();
    return entry;
  }

  void keep(const std::string& key, double bytes) {
    constexpr double budget_bytes = 16e6;
    constexpr double bytes_per_entry = 2e3;
    const std::scoped_lock lock(mutex_);
    bytes_ += kept_.emplace(key, bytes + bytes_per_entry).second;
    for (; kept_.size() > least_kept_ && bytes_ > budget_bytes; kept_.pop()) {
      entries_.erase(kept_.front().first);
      bytes_ -= kept_.front().second;
    }
  }

  std::size_t least_kept_;
  std::function<double(const Value&)> bytes_of_;
  std::mutex mutex_;
  double bytes_ = 0;
  std::queue<std::pair<std::string, double>> kept_;
  std::unordered_map<std::string, std::shared_ptr<Entry>> entries_;
};

}  // namespace loadline::study
