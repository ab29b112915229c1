#pragma once

#include <chrono>

namespace modenet {

// Seconds on a steady clock.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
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
