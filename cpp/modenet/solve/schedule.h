#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace modenet {

// How the learning rate falls after its warm-up.
enum class Schedule : std::uint8_t { Linear, Cosine, Constant };

// The share of the steps over which the rate rises. Adam's first estimates of the variance are too rough to trust.
inline constexpr double usualWarmup = 0.05;

// The factor on the learning rate at `step` of `steps`.
inline double scheduleFactor(Schedule schedule, double warmup, double step, double steps) {
  const double warmupSteps = std::floor(warmup * steps);
  if (step < warmupSteps) return (step + 1) / (warmupSteps + 1);
  const double progress = (step - warmupSteps) / (steps - warmupSteps);
  if (schedule == Schedule::Linear) return 1 - progress;
  return schedule == Schedule::Cosine ? (1 + std::cos(static_cast<float>(std::numbers::pi * progress))) / 2 : 1;
}

}  // namespace modenet
