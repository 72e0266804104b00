// Stands in for parallel.cpp in a build without oneTBB.
#include "core/deadline.hpp"
#include "core/parallel.hpp"

namespace loadline {

void with_threads(unsigned /*threads*/, const std::function<void()>& work) { work(); }

unsigned thread_count() { return 1; }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1) return task(0);
  for (std::size_t index = 0; index < count; ++index) {
    check_stop();
    task(index);
  }
}

}  // namespace loadline
