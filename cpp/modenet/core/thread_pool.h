#pragma once

#include <pthread.h>

#include <atomic>
#include <cmath>
#include <cstdint>
#include <exception>
#include <optional>
#include <vector>

#include "modenet/core/buffer.h"
#include "modenet/core/contention_monitor.h"
#include "modenet/core/shape.h"

namespace modenet {

// Persistent threads for loops as short as some microseconds. One thread at a time may use a pool.
class ThreadPool {
 public:
  // More than any device has cores for. It lets a loop keep one total for each thread on the stack.
  static constexpr int maxThreads = 64;

  // `threads` counts the caller, who works too.
  explicit ThreadPool(int threads = 1);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  [[nodiscard]] int threads() const { return static_cast<int>(workers_.size()); }

  // How many threads a job of so many multiply-adds can keep usefully busy.
  [[nodiscard]] int threadsFor(double multiplyAdds) const;

  // Calls body(task, thread) for each task in [0, count), and rethrows the first exception. Allocates nothing.
  // `thread` is below threads(), and runs one task at a time, so it may index scratch memory. Thread i starts with task
  // i; later tasks go to whichever thread is free, so results repeat only if they depend on the task alone. A loop
  // inside a task runs inline, as thread 0.
  template <typename Body>
  void forEach(Index count, const Body& body) {
    forEach(count, INFINITY, body);
  }

  // The same for tasks of so many multiply-adds together. A short loop that comes alone wakes no sleeping thread.
  template <typename Body>
  void forEach(Index count, double multiplyAdds, const Body& body) {
    run(count, multiplyAdds, &body,
        [](const void* context, Index task, int thread) { (*static_cast<const Body*>(context))(task, thread); });
  }

  // The same, but inline when the tasks together are too few multiply-adds to share.
  template <typename Body>
  void forEachOfCost(Index count, double multiplyAdds, const Body& body) {
    if (threadsFor(multiplyAdds) > 1) {
      forEach(count, multiplyAdds, body);
    } else {
      for (Index task = 0; task < count; ++task) body(task, 0);
    }
  }

 private:
  using Call = void (*)(const void* context, Index task, int thread);
  enum State : std::uint32_t { Idle, Asleep, Ready, Closed };  // NOLINT(performance-enum-size): a futex is 32 bits

  struct alignas(cacheLineBytes) Worker {
    std::atomic<std::uint32_t> state{Idle};
    ContentionMonitor contention;
    ThreadPool* pool = nullptr;
    // Not a std::thread, which would add every system error's message to the download.
    std::optional<pthread_t> handle;
  };

  void run(Index count, double multiplyAdds, const void* context, Call call);
  bool isWorthWaking(double multiplyAdds);
  void signal(int thread, State state);
  bool claim(int thread);
  void runTasksOf(int thread);
  void work(int thread);

  std::vector<Worker> workers_;
  bool busy_ = false;
  // Of the loops that have followed each other closely while workers slept.
  double unsharedWork_ = 0;
  double unsharedUntil_ = 0;
  Index count_ = 0;
  const void* context_ = nullptr;
  Call call_ = nullptr;
  std::exception_ptr failure_;
  std::atomic<bool> failed_{false};
  alignas(cacheLineBytes) std::atomic<Index> nextTask_{0};
  alignas(cacheLineBytes) std::atomic<int> unfinishedThreads_{0};
};

}  // namespace modenet
