#include "modenet/varying/teacher/cross_check.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/power.h"
#include "modenet/core/quantiles.h"
#include "modenet/varying/uncertainty.h"

namespace modenet {
namespace {

// Values that are nearer than this share of their range are one level, such as readings that jitter around a set point.
constexpr double narrowestLevelGap = 0.02;
// Without a level that holds more of the rows than this, the rest would be another table.
constexpr double largestLevelShare = 0.45;

// Weibull's law is fitted through the errors at these two levels.
constexpr double innerLevel = 0.6;
constexpr double outerLevel = 0.95;
// Much heavier than an exponential's.
constexpr double heaviestTail = 1.5;
// However well the held-out values were hit, an interval is not narrowed to less than this share of the process's own.
constexpr double leastScale = 0.25 * Uncertainty::bellScale;
// The hyperparameters were fitted to the held-out rows too, and a quantile of few is unsure. The scale grows by so many
// over their number.
constexpr double rowsOfOptimism = 8;

double hazardOf(double level) { return -std::log(1 - level); }

HeldOutErrors summaryOf(const std::vector<GaussianProcess::Miss>& misses, const GaussianProcess& process,
                        Transform transform) {
  HeldOutErrors errors;
  const double signal = process.signalVariance();
  std::vector<double> scores;
  double total = 0;
  for (const auto& [index, error, variance] : misses) {
    const double value = process.observations().values[index];
    const double weight = process.observations().weights[index];
    const double rawError = transform.invert(value) - transform.invert(value - error);
    const double share = weight / (total += weight);
    errors.meanSquare += share * (error * error - errors.meanSquare);
    errors.rawMeanSquare += share * (rawError * rawError - errors.rawMeanSquare);
    errors.variance += share * (variance - errors.variance);
    scores.push_back(variance > 0 ? std::abs(error) / std::sqrt(signal * variance) : 0);
  }
  const Quantiles quantiles(std::move(scores));
  const double tail = std::log(quantiles.at(outerLevel) / quantiles.at(innerLevel)) /
                      std::log(hazardOf(outerLevel) / hazardOf(innerLevel));
  errors.tail = tail > Uncertainty::bellTail ? std::min(tail, heaviestTail) : Uncertainty::bellTail;
  errors.scale = quantiles.at(outerLevel) / roughPower(hazardOf(outerLevel), errors.tail) *
                 (1 + rowsOfOptimism / static_cast<double>(process.size()));
  errors.scale = std::max(errors.scale, leastScale);
  return errors;
}

// The values that part the levels of one dimension of some points.
std::vector<double> bordersOfLevels(const Tensor& points, Index dimension) {
  const Tensor column = Tensor::copyOf(points.matrix().block(0, dimension, points.rows(), 1));
  const std::vector<double> values = Quantiles({column.data(), column.data() + column.size()}).sorted;
  const double range = values.back() - values.front();
  std::vector<double> borders;
  // Values that lie close all along their range have no levels but themselves.
  for (const double narrowest : {narrowestLevelGap * range, 0.0}) {
    borders.clear();
    double parted = 0;
    for (std::size_t i = 1; i < values.size(); ++i) {
      const double gap = values[i] - values[i - 1];
      if (gap <= narrowest) continue;
      borders.push_back(values[i - 1]);
      parted += gap;
    }
    if (2 * parted > range) break;
  }
  return borders;
}

}  // namespace

double HeldOutErrors::reach() const { return scale * roughPower(hazardOf(outerLevel), tail); }

Task CrossCheck::run(const GaussianProcess& process, Index axes, Transform transform) {
  const Tensor& points = process.observations().points;
  std::vector<GaussianProcess::Miss> misses;
  for (Index i = 0; i < process.size(); ++i) {
    if (!process.isRemoved(i)) misses.push_back(process.leaveOut(i));
  }
  ofRows = summaryOf(misses, process, transform);
  misses.clear();
  for (Index axis = 0; axis < axes; ++axis) {
    const std::vector<double> borders = bordersOfLevels(points, axis);
    std::vector<Shape> levels(borders.size() + 1);
    for (Index i = 0; i < process.size(); ++i) {
      if (!process.isRemoved(i))
        levels[std::ranges::lower_bound(borders, points.row(i)[axis]) - borders.begin()].push_back(i);
    }
    // The first and the last would have to be extrapolated.
    for (std::size_t level = 1; level < borders.size(); ++level) {
      const auto count = static_cast<double>(levels[level].size());
      if (count > 0 && count <= largestLevelShare * static_cast<double>(process.size()))
        co_await process.leaveOut(levels[level], misses);
    }
  }
  hasLevels = !misses.empty();
  ofLevels = hasLevels ? summaryOf(misses, process, transform) : ofRows;
}

}  // namespace modenet
