#pragma once

#include <ctime>

namespace modenet {

// Seconds on a steady clock. std::chrono's can throw a system_error, which would add printf to the download.
inline double now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// Long jobs work until one of these has passed, then return to be resumed.
class Deadline {
 public:
  explicit Deadline(double seconds) : end_(now() + seconds) {}
  [[nodiscard]] bool passed() const { return now() >= end_; }

 private:
  double end_;
};

}  // namespace modenet
