#pragma once

#include <algorithm>
#include <atomic>

namespace modenet {

// Detects that a worker thread has no core of its own, from how long it is delayed while there is work for it. Such a
// worker only takes time from the caller, and does better to back off. Times are in seconds.
class ContentionMonitor {
 public:
  // How long a worker sleeps before it tries again.
  static constexpr double backOff = 0.25;

  // From this time on, the worker has been late for its work, or in the way of the caller's.
  void noteDelay(double time) { delayedSince_.store(time, std::memory_order_relaxed); }
  [[nodiscard]] bool isDelayed() const { return delayedSince_.load(std::memory_order_relaxed) != never; }

  // The worker calls this when it runs again. Returns whether it should back off.
  bool noteResumed(double time) {
    const double delay = time - delayedSince_.exchange(never, std::memory_order_relaxed);
    if (time - delay < backsOffUntil_) return false;
    excess_ = std::max(0.0, excess_ - tolerableShare * (time - std::max(lastResumed_, backsOffUntil_)));
    excess_ += std::min(delay, mostCounted);
    lastResumed_ = time;
    if (excess_ < mostExcess) return false;
    excess_ = keptShare * mostExcess;
    backsOffUntil_ = time + backOff;
    return true;
  }

 private:
  static constexpr double never = -1;
  // A worker that shares a core is delayed half the time, so a quarter still counts as having one.
  static constexpr double tolerableShare = 0.25;
  // One long pause, such as the garbage collector's, proves nothing, so it counts as no longer than this.
  static constexpr double mostCounted = 0.005;
  // A system takes some milliseconds to move a thread to a free core, so it is given this long to do so.
  static constexpr double mostExcess = 0.02;
  // Most of the excess is remembered through a back-off, so that the next trial is shorter than the first.
  static constexpr double keptShare = 0.75;

  std::atomic<double> delayedSince_{never};
  double excess_ = 0;  // of delay, beyond the tolerable share
  double lastResumed_ = 0;
  double backsOffUntil_ = 0;
};

}  // namespace modenet
