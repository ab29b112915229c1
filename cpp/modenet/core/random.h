#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>

#include "modenet/core/shape.h"

namespace modenet {

// SplitMix64. The standard distributions differ between libraries, so a seed would not mean the same natively.
class Random {
 public:
  // Streams of one seed are independent, which lets any thread draw the numbers of a given step or sample.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(scramble(seed ^ scramble(stream + gamma))) {}

  std::uint64_t bits() { return scramble(state_ += gamma); }

  // In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  // In [0, count).
  Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(static_cast<float>(1 - uniform())));
    return radius * std::cos(static_cast<float>(std::numbers::pi * uniform()));
  }

  template <typename T>
  void shuffle(std::span<T> items) {
    for (Index count = std::ssize(items); count > 1; --count) std::swap(items[count - 1], items[below(count)]);
  }

 private:
  static constexpr std::uint64_t gamma = 0x9e3779b97f4a7c15U;

  static std::uint64_t scramble(std::uint64_t value) {
    value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27U)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace modenet
