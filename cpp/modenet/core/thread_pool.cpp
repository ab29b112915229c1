#include "modenet/core/thread_pool.h"

#include <algorithm>
#include <span>
#include <utility>

#include "modenet/core/deadline.h"
#include "modenet/core/waiting.h"

namespace modenet {
namespace {

// About 10 µs of work: below it, handing a task to another core costs more than it saves.
constexpr double multiplyAddsPerThread = 200'000;

// Some hundred microseconds, which bridge the gap between two steps or two slices of a job.
constexpr int spinsBeforeSleep = 60'000;
constexpr double secondsOfSpins = 600e-6;
// A thread that has just woken may share a core with the caller, so it spins no longer than this.
constexpr int briefSpins = 3000;

// Some hundred microseconds of work: a shorter loop is over before a sleeping thread gets to it.
constexpr double multiplyAddsWorthWaking = 8e6;
constexpr double secondsBetweenCloseLoops = 200e-6;

}  // namespace

ThreadPool::ThreadPool(int threads) : workers_(std::clamp(threads, 1, maxThreads)) {
  const auto start = [](void* argument) -> void* {
    Worker* worker = static_cast<Worker*>(argument);
    worker->pool->work(static_cast<int>(worker - worker->pool->workers_.data()));
    return nullptr;
  };
  // The caller runs the tasks of a worker that could not be started, as it does those of one that is late.
  for (Worker& worker : std::span(workers_).subspan(1)) {
    worker.pool = this;
    if (pthread_t handle{}; pthread_create(&handle, nullptr, start, &worker) == 0) worker.handle = handle;
  }
}

ThreadPool::~ThreadPool() {
  for (int thread = 1; thread < threads(); ++thread) signal(thread, Closed);
  for (const Worker& worker : workers_) {
    if (worker.handle) pthread_join(*worker.handle, nullptr);
  }
}

int ThreadPool::threadsFor(double multiplyAdds) const {
  return static_cast<int>(std::clamp(multiplyAdds / multiplyAddsPerThread, 1.0, static_cast<double>(threads())));
}

bool ThreadPool::isWorthWaking(double multiplyAdds) {
  if (now() - unsharedUntil_ > secondsBetweenCloseLoops) unsharedWork_ = 0;
  unsharedWork_ += multiplyAdds;
  return unsharedWork_ >= multiplyAddsWorthWaking;
}

void ThreadPool::run(Index count, double multiplyAdds, const void* context, Call call) {
  const int used = static_cast<int>(std::min<Index>(count, threads()));
  const bool shareable = used > 1 && !busy_;
  const bool asleep = shareable && workers_[1].state.load(std::memory_order_relaxed) == Asleep;
  if (!shareable || (asleep && !isWorthWaking(multiplyAdds))) {
    for (Index task = 0; task < count; ++task) call(context, task, 0);
    if (asleep) unsharedUntil_ = now();
    return;
  }
  busy_ = true;
  count_ = count;
  context_ = context;
  call_ = call;
  nextTask_.store(used, std::memory_order_relaxed);
  unfinishedThreads_.store(used, std::memory_order_relaxed);
  for (int thread = 1; thread < used; ++thread) signal(thread, Ready);
  runTasksOf(0);
  // The caller takes over from workers that have not woken yet, so a busy machine never makes it wait for one.
  for (int thread = 1; thread < used; ++thread) {
    if (!claim(thread)) continue;
    if (ContentionMonitor& contention = workers_[thread].contention; !contention.isDelayed())
      contention.noteDelay(now());
    runTasksOf(thread);
  }
  while (unfinishedThreads_.load(std::memory_order_acquire) > 0) relax();
  busy_ = false;
  if (asleep) unsharedUntil_ = now();
  if (failed_.load()) {
    failed_.store(false);
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void ThreadPool::signal(int thread, State state) {
  if (workers_[thread].state.exchange(state) == Asleep) wake(workers_[thread].state);
}

bool ThreadPool::claim(int thread) {
  std::uint32_t expected = Ready;
  return workers_[thread].state.compare_exchange_strong(expected, Idle);
}

void ThreadPool::runTasksOf(int thread) {
  try {
    for (Index task = thread; task < count_; task = nextTask_.fetch_add(1)) call_(context_, task, thread);
  } catch (...) {
    if (!failed_.exchange(true)) failure_ = std::current_exception();
  }
  unfinishedThreads_.fetch_sub(1, std::memory_order_release);
}

void ThreadPool::work(int thread) {
  std::atomic<std::uint32_t>& state = workers_[thread].state;
  ContentionMonitor& contention = workers_[thread].contention;
  int patience = briefSpins;
  for (int spins = 0;; ++spins) {
    if (contention.isDelayed() && contention.noteResumed(now())) sleepFor(ContentionMonitor::backOff);
    std::uint32_t seen = state.load(std::memory_order_relaxed);
    if (seen == Closed) return;
    if (seen == Ready) {
      // Work that comes during a spin shows that the caller runs on another core.
      if (spins > 1) patience = spinsBeforeSleep;
      if (claim(thread)) runTasksOf(thread);
      spins = 0;
    } else if (spins < patience) {
      relax();
    } else if (spins == spinsBeforeSleep && unfinishedThreads_.load(std::memory_order_relaxed) > 0) {
      // The loop has not ended in all this spin, which may be what held it up.
      contention.noteDelay(now() - secondsOfSpins);
    } else if (seen == Asleep || state.compare_exchange_strong(seen, Asleep)) {
      const Deadline longSpin(secondsOfSpins);
      sleepWhile(state, Asleep);
      patience = longSpin.passed() ? briefSpins : spinsBeforeSleep;
      spins = 0;
    }
  }
}

}  // namespace modenet
