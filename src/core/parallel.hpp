#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace loadline {

/// Runs `work` so that the loops below use at most `threads` threads. With 0, the enclosing limit stays.
void with_threads(unsigned threads, const std::function<void()>& work);
unsigned thread_count();

/// Calls `task(0) .. task(count - 1)` in any order, on any thread, and passes on an exception. Each task
/// runs under the caller's deadline, and begins with `check_stop`.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// Calls `task(begin, end)` on pieces of [0, count). The pieces depend on `piece` alone, never on the thread count, so
/// sums that are kept for each piece are reproducible.
template <class Task>
void parallel_pieces(std::size_t count, std::size_t piece, const Task& task) {
  parallel_for((count + piece - 1) / piece,
               [&](std::size_t index) { task(index * piece, std::min(count, (index + 1) * piece)); });
}

}  // namespace loadline
