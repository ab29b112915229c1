#include "modenet/core/thread_pool.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <thread>
#include <utility>

#ifdef __EMSCRIPTEN__
#include <emscripten/threading.h>
#endif

namespace modenet {
namespace {

// About 10 µs of work: below it, handing a task to another core costs more than it saves.
constexpr double multiplyAddsPerThread = 200'000;

// Some hundred microseconds, which bridge the gap between two steps or two slices of a job.
constexpr int spinsBeforeSleep = 60'000;

void relax() {
#ifdef __EMSCRIPTEN__
  // Wasm has no pause instruction. A chain of divisions is slow too, and leaves a sibling hyperthread most units.
  volatile double value = 3;
  value = 1 / (1 / value);
#else
  std::this_thread::yield();
#endif
}

// Emscripten's std::atomic::wait polls with sleeps, so its futex is called directly.
void sleepWhile(std::atomic<std::uint32_t>& word, std::uint32_t value) {
#ifdef __EMSCRIPTEN__
  emscripten_futex_wait(&word, value, INFINITY);
#else
  word.wait(value);
#endif
}

void wake(std::atomic<std::uint32_t>& word) {
#ifdef __EMSCRIPTEN__
  emscripten_futex_wake(&word, 1);
#else
  word.notify_one();
#endif
}

}  // namespace

ThreadPool::ThreadPool(int threads) : lanes_(std::clamp(threads, 1, maxThreads)) {
  const auto start = [](void* argument) -> void* {
    Lane* lane = static_cast<Lane*>(argument);
    lane->pool->work(static_cast<int>(lane - lane->pool->lanes_.data()));
    return nullptr;
  };
  // The caller runs the lane of a worker that could not be started, as it does that of one who is late.
  for (Lane& lane : std::span(lanes_).subspan(1)) {
    lane.pool = this;
    if (pthread_t worker{}; pthread_create(&worker, nullptr, start, &lane) == 0) lane.worker = worker;
  }
}

ThreadPool::~ThreadPool() {
  for (int lane = 1; lane < threads(); ++lane) signal(lane, Closed);
  for (const Lane& lane : lanes_) {
    if (lane.worker) pthread_join(*lane.worker, nullptr);
  }
}

int ThreadPool::threadsFor(double multiplyAdds) const {
  return static_cast<int>(std::clamp(multiplyAdds / multiplyAddsPerThread, 1.0, static_cast<double>(threads())));
}

void ThreadPool::run(Index count, const void* context, Call call) {
  const int lanes = static_cast<int>(std::min<Index>(count, threads()));
  if (lanes <= 1 || busy_) {
    for (Index task = 0; task < count; ++task) call(context, task, 0);
    return;
  }
  busy_ = true;
  count_ = count;
  context_ = context;
  call_ = call;
  nextTask_.store(lanes, std::memory_order_relaxed);
  unfinishedLanes_.store(lanes, std::memory_order_relaxed);
  for (int lane = 1; lane < lanes; ++lane) signal(lane, Ready);
  runLane(0);
  // The caller takes over from workers that have not woken yet, so a busy machine never makes it wait for one.
  for (int lane = 1; lane < lanes; ++lane) {
    if (claim(lane)) runLane(lane);
  }
  while (unfinishedLanes_.load(std::memory_order_acquire) > 0) relax();
  busy_ = false;
  if (failed_.load()) {
    failed_.store(false);
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void ThreadPool::signal(int lane, State state) {
  if (lanes_[lane].state.exchange(state) == Asleep) wake(lanes_[lane].state);
}

bool ThreadPool::claim(int lane) {
  std::uint32_t expected = Ready;
  return lanes_[lane].state.compare_exchange_strong(expected, Idle);
}

void ThreadPool::runLane(int lane) {
  try {
    for (Index task = lane; task < count_; task = nextTask_.fetch_add(1)) call_(context_, task, lane);
  } catch (...) {
    if (!failed_.exchange(true)) failure_ = std::current_exception();
  }
  unfinishedLanes_.fetch_sub(1, std::memory_order_release);
}

void ThreadPool::work(int lane) {
  std::atomic<std::uint32_t>& state = lanes_[lane].state;
  for (int spins = 0;; ++spins) {
    std::uint32_t seen = state.load(std::memory_order_relaxed);
    if (seen == Closed) return;
    if (seen == Ready) {
      if (claim(lane)) runLane(lane);
      spins = 0;
    } else if (spins < spinsBeforeSleep) {
      relax();
    } else if (seen == Asleep || state.compare_exchange_strong(seen, Asleep)) {
      sleepWhile(state, Asleep);
      spins = 0;
    }
  }
}

}  // namespace modenet
