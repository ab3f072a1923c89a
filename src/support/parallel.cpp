#include "support/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace pgsbayes {

void parallel_for(std::size_t count, const Workers& workers, const Task& work) {
  std::atomic<std::size_t> next{0};
  std::mutex mutex;
  std::exception_ptr failure;
  const auto fail = [&] {
    const std::lock_guard<std::mutex> lock(mutex);
    if (!failure) failure = std::current_exception();
    next = count;
  };
  const auto run = [&](std::size_t worker) {
    try {
      for (std::size_t task = next++; task < count; task = next++) {
        work(task, worker);
        if (worker == 0) workers.poll(static_cast<double>(task + 1) / static_cast<double>(count));
      }
    } catch (...) {
      fail();
    }
  };

  std::vector<std::thread> threads;
  try {
    for (std::size_t worker = 1; worker < std::min(workers.threads, count); ++worker) {
      threads.emplace_back(run, worker);
    }
  } catch (...) {
    fail();
  }
  run(0);
  for (std::thread& thread : threads) thread.join();
  if (failure) std::rethrow_exception(failure);
}

void parallel_ordered(std::size_t count, const Workers& workers, const Task& work,
                      const Task& merge) {
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t turn = 0;
  bool abandoned = false;
  parallel_for(count, workers, [&](std::size_t task, std::size_t worker) {
    try {
      work(task, worker);
      std::unique_lock<std::mutex> lock(mutex);
      changed.wait(lock, [&] { return turn == task || abandoned; });
      if (!abandoned) merge(task, worker);
      ++turn;
      changed.notify_all();
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex);
      abandoned = true;
      changed.notify_all();
      throw;
    }
  });
}

}  // namespace pgsbayes
