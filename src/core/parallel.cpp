#include "core/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <future>
#include <vector>

#include "core/ambient.hpp"
#include "core/deadline.hpp"

namespace loadline {
namespace {

#ifdef __SANITIZE_THREAD__
// ThreadSanitizer cannot see oneTBB's synchronisation, so under it the tasks take turns among plain threads.
void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::vector<std::future<void>> workers;
  for (std::size_t first = 0, step = thread_count(); first < std::min(step, count); ++first) {
    workers.push_back(std::async(std::launch::async, [&task, first, step, count] {
      for (std::size_t index = first; index < count; index += step) task(index);
    }));
  }
  for (std::future<void>& worker : workers) worker.get();
}
#else
void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  // Isolation keeps a thread that waits here from starting an outer task, such as another case of a study.
  // In a context of its own, the loop is not cut short in silence when a neighbour of its caller throws.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, task, context); });
}
#endif

}  // namespace

void with_threads(unsigned threads, const std::function<void()>& work) {
  if (threads == 0 || threads >= thread_count()) return work();
  tbb::task_arena(static_cast<int>(threads)).execute(work);
}

unsigned thread_count() { return tbb::this_task_arena::max_concurrency(); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1) return task(0);
  run_tasks(count, [&task, inherited = ambient](std::size_t index) {
    const AmbientScope entered(inherited);
    check_stop();
    task(index);
  });
}

}  // namespace loadline
