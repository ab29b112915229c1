#include "modenet/online/observed_range.h"

#include <algorithm>

#include "modenet/core/set_up.h"

namespace modenet {
namespace {

// Records are forgotten over about this many frames.
constexpr double recordWindow = 8;

// A steady trend may continue at up to this multiple of its recent rate.
constexpr double trendMargin = 2;

// Keeps the running means from decaying into subnormal numbers, on which processors are slow.
constexpr double subnormalGuard = 1e-50;

}  // namespace

MODENET_SET_UP ObservedRange::ObservedRange(Index size)
    : lowest_(size), highest_(size), overshoot_(size), recordRate_(size) {}

void ObservedRange::start(const double* frame) {
  std::copy_n(frame, lowest_.size(), lowest_.begin());
  highest_ = lowest_;
}

void ObservedRange::extend(const double* frame) {
  for (Index i = 0; i < std::ssize(lowest_); ++i) {
    const double passed = excess(i, frame[i]);
    overshoot_[i] += (passed + subnormalGuard - overshoot_[i]) / recordWindow;
    recordRate_[i] += ((passed > 0 ? 1 : subnormalGuard) - recordRate_[i]) / recordWindow;
    lowest_[i] = std::min(lowest_[i], frame[i]);
    highest_[i] = std::max(highest_[i], frame[i]);
  }
}

double ObservedRange::width() const {
  double widest = 0;
  for (std::size_t i = 0; i < lowest_.size(); ++i) widest = std::max(widest, highest_[i] - lowest_[i]);
  return widest;
}

double ObservedRange::excess(Index cell, double value) const {
  return std::max(0.0, std::max(lowest_[cell] - value, value - highest_[cell]));
}

void ObservedRange::clamp(double* frame, Index steps) const {
  // A record in one cell may be due in another.
  const double forAll = recordWindow / 2 * std::ranges::max(overshoot_);
  for (std::size_t i = 0; i < lowest_.size(); ++i) {
    // Noise sets a record now and then, and a trend in every frame; the cube tells them apart.
    const double rate = recordRate_[i];
    const double room = forAll + overshoot_[i] * trendMargin * rate * rate * rate * static_cast<double>(steps);
    frame[i] = std::min(std::max(frame[i], lowest_[i] - room), highest_[i] + room);
  }
}

MODENET_SET_UP void ObservedRange::list(std::vector<NamedArray>& arrays, const Shape& shape) {
  arrays.push_back({"lowest", shape, lowest_.data()});
  arrays.push_back({"highest", shape, highest_.data()});
  arrays.push_back({"overshoot", shape, overshoot_.data()});
  arrays.push_back({"recordRate", shape, recordRate_.data()});
}

}  // namespace modenet
