#pragma once

#include <memory>
#include <mutex>
#include <queue>
#include <string>
#include <unordered_map>

namespace loadline::study {

/// The values that were made last. Threads that want the same one at once make it only once.
template <class Value>
class Memo {
 public:
  explicit Memo(std::size_t capacity) : capacity_(capacity) {}

  /// If `make` throws, nothing is kept.
  template <class Make>
  std::shared_ptr<const Value> get(const std::string& key, const Make& make) {
    const std::shared_ptr<Entry> entry = find(key);
    const std::scoped_lock lock(entry->mutex);
    if (!entry->value) entry->value = std::make_shared<const Value>(make());
    return entry->value;
  }

 private:
  struct Entry {
    std::mutex mutex;
    std::shared_ptr<const Value> value;
  };

  std::shared_ptr<Entry> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    if (entries_.contains(key)) return entries_[key];
    for (keys_.push(key); keys_.size() > capacity_; keys_.pop()) entries_.erase(keys_.front());
    return entries_[key] = std::make_shared<Entry>();
  }

  std::size_t capacity_;
  std::mutex mutex_;
  std::queue<std::string> keys_;
  std::unordered_map<std::string, std::shared_ptr<Entry>> entries_;
};

}  // namespace loadline::study
