#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace modenet {

// Tells a stray error from a change in the system, for a rule whose step grows with the error. A few errors far above
// the usual are cut down to size; if they go on, they are the new usual.
class OutlierGate {
 public:
  // Returns the largest error to learn from in this sample.
  double admit(double error) {
    auto& [meanSquare, run] = state_;
    const double limit = usualMultiple * std::sqrt(meanSquare);
    run = error > limit ? run + 1 : 0;
    if (meanSquare == 0 || run > longestBurst) {
      meanSquare = error * error;
      run = 0;
      return HUGE_VAL;
    }
    const double admitted = std::min(error, limit);
    meanSquare += (admitted * admitted - meanSquare) / window;
    return limit;
  }

  // The mean square of the errors, and how many in a row were cut.
  [[nodiscard]] std::span<double, 2> state() { return state_; }

 private:
  // Normal noise passes this once in 16,000 samples.
  static constexpr double usualMultiple = 4;
  // In samples. The window is short, so that it keeps up with an error that falls quickly.
  static constexpr double window = 32;
  static constexpr double longestBurst = 8;

  std::array<double, 2> state_{};
};

}  // namespace modenet
