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

bool ThreadPool::isWorthWaking(double multiplyAdds) {
  if (now() - unsharedUntil_ > secondsBetweenCloseLoops) unsharedWork_ = 0;
  unsharedWork_ += multiplyAdds;
  return unsharedWork_ >= multiplyAddsWorthWaking;
}

void ThreadPool::run(Index count, double multiplyAdds, const void* context, Call call) {
  const int lanes = static_cast<int>(std::min<Index>(count, threads()));
  const bool shareable = lanes > 1 && !busy_;
  const bool asleep = shareable && lanes_[1].state.load(std::memory_order_relaxed) == Asleep;
  if (!shareable || (asleep && !isWorthWaking(multiplyAdds))) {
    for (Index task = 0; task < count; ++task) call(context, task, 0);
    if (asleep) unsharedUntil_ = now();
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
    if (!claim(lane)) continue;
    if (Attendance& attendance = lanes_[lane].attendance; !attendance.isAbsent()) attendance.noteAbsence(now());
    runLane(lane);
  }
  while (unfinishedLanes_.load(std::memory_order_acquire) > 0) relax();
  busy_ = false;
  if (asleep) unsharedUntil_ = now();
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
  Attendance& attendance = lanes_[lane].attendance;
  int patience = briefSpins;
  for (int spins = 0;; ++spins) {
    if (attendance.isAbsent() && attendance.noteReturn(now())) sleepFor(Attendance::rest);
    std::uint32_t seen = state.load(std::memory_order_relaxed);
    if (seen == Closed) return;
    if (seen == Ready) {
      // Work that comes during a spin shows that the caller runs on another core.
      if (spins > 1) patience = spinsBeforeSleep;
      if (claim(lane)) runLane(lane);
      spins = 0;
    } else if (spins < patience) {
      relax();
    } else if (spins == spinsBeforeSleep && unfinishedLanes_.load(std::memory_order_relaxed) > 0) {
      // The loop has not ended in all this spin, which may be what held it up.
      attendance.noteAbsence(now() - secondsOfSpins);
    } else if (seen == Asleep || state.compare_exchange_strong(seen, Asleep)) {
      const Deadline longSpin(secondsOfSpins);
      sleepWhile(state, Asleep);
      patience = longSpin.passed() ? briefSpins : spinsBeforeSleep;
      spins = 0;
    }
  }
}

}  // namespace modenet
