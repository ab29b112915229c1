#pragma once

#include <algorithm>
#include <atomic>

namespace modenet {

// Tells when a worker has no core of its own, from how long it is away while there is work for it. Such a worker only
// takes time from the caller, and does better to rest. Times are in seconds.
class Attendance {
 public:
  static constexpr double rest = 0.25;

  // From this time on, the worker has been missing from its work, or in the way of the caller's.
  void noteAbsence(double time) { absentSince_.store(time, std::memory_order_relaxed); }
  [[nodiscard]] bool isAbsent() const { return absentSince_.load(std::memory_order_relaxed) != never; }

  // For the worker, who is back. Returns whether it should rest.
  bool noteReturn(double time) {
    const double absence = time - absentSince_.exchange(never, std::memory_order_relaxed);
    if (time - absence < restsUntil_) return false;
    excess_ = std::max(0.0, excess_ - tolerableShare * (time - std::max(lastReturn_, restsUntil_)));
    excess_ += std::min(absence, mostCounted);
    lastReturn_ = time;
    if (excess_ < mostExcess) return false;
    // So that the next trial is shorter.
    excess_ = mostExcess * 0.75;
    restsUntil_ = time + rest;
    return true;
  }

 private:
  static constexpr double never = -1;
  // A worker that shares a core is away half the time.
  static constexpr double tolerableShare = 0.25;
  // One long pause, such as the garbage collector's, proves nothing.
  static constexpr double mostCounted = 0.005;
  // A system takes some milliseconds to move a thread to a free core.
  static constexpr double mostExcess = 0.02;

  std::atomic<double> absentSince_{never};
  double excess_ = 0;
  double lastReturn_ = 0;
  double restsUntil_ = 0;
};

}  // namespace modenet
