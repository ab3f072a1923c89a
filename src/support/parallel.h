#pragma once

#include <cstddef>
#include <functional>

namespace pgsbayes {

// How a long job runs. `poll` takes the share of tasks done. It is called on the calling thread
// only, between tasks, and may throw to stop the job.
struct Workers {
  std::size_t threads = 1;
  std::function<void(double)> poll = [](double) {};
};

// `worker` is below Workers::threads and names the thread, for indexing its scratch space.
using Task = std::function<void(std::size_t task, std::size_t worker)>;

// Runs tasks 0 to count - 1, with the calling thread as worker 0. The first exception stops the
// job and is rethrown once every thread has ended. Short tasks keep interrupts prompt.
void parallel_for(std::size_t count, const Workers& workers, const Task& work);

// As parallel_for, but follows each task with `merge`, one at a time and in task order, so that
// floating-point totals do not depend on the number of threads.
void parallel_ordered(std::size_t count, const Workers& workers, const Task& work,
                      const Task& merge);

constexpr std::size_t ceil_div(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

}  // namespace pgsbayes
