#include "modenet/varying/teacher/outlier_rule.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/quantiles.h"
#include "modenet/kernels/matern.h"

namespace modenet {
namespace {

// A bell curve passes five deviations once in two million. Its deviation is taken from the error that four fifths stay
// below, so that the outliers themselves do not count.
constexpr double deviationsOfOutlier = 5;
constexpr double usualErrorShare = 0.8;
constexpr double usualErrorInDeviations = 1.28;

// A smaller error, as a share of the range of the middle four fifths of the values, does no harm.
constexpr double harmlessShare = 0.04;

// An outlier lies so many times the interquartile range of its neighbours from their median. Quartiles allow for the
// outlier itself, and for another, among them.
constexpr Index neighboursOfOutlier = 9;
constexpr double rangesOfOutlier = 2;

// With fewer values, the neighbours would be most of them.
constexpr Index fewestValuesToJudge = 20;
// Where more seem wrong, it is the process that is.
constexpr double mostOutlierShare = 0.15;

double limitOf(std::vector<double> magnitudes) {
  return deviationsOfOutlier * Quantiles(std::move(magnitudes)).at(usualErrorShare) / usualErrorInDeviations;
}

}  // namespace

OutlierRule::OutlierRule(const GaussianProcess::Observations& all, const GaussianProcess& process)
    : columns_(process.stretched(all.points.matrix())), values_(all.values) {
  const Quantiles values(values_);
  leastError_ =
      std::ssize(values_) < fewestValuesToJudge ? HUGE_VAL : harmlessShare * (values.at(0.9) - values.at(0.1));
}

bool OutlierRule::rejects(const GaussianProcess& process, const double* point, double value, double error) const {
  if (!isSuspect(error)) return false;
  std::vector<double> distances(values_.size());
  squaredDistances(distances.data(), process.stretched({point, 1, process.dimensions()}).data(), columns_.matrix());
  std::vector<double> nearby;
  while (std::ssize(nearby) < neighboursOfOutlier) {
    const auto nearest = std::ranges::min_element(distances);
    nearby.push_back(values_[nearest - distances.begin()]);
    *nearest = HUGE_VAL;
  }
  const Quantiles around(std::move(nearby));
  const double range = around.at(0.75) - around.at(0.25);
  return std::min(std::abs(error), std::abs(value - around.at(0.5))) > std::max(leastError_, rangesOfOutlier * range);
}

Task OutlierRule::clean(GaussianProcess& process) {
  const GaussianProcess::Observations& own = process.observations();
  std::vector<char> isCleared(process.size());
  std::vector<double> errors;
  for (double left = mostOutlierShare * static_cast<double>(process.size());; --left, co_await nextStep) {
    std::vector<double> scores(process.size());
    errors.clear();
    for (Index i = 0; i < process.size(); ++i) {
      if (process.isRemoved(i)) continue;
      const GaussianProcess::Miss miss = process.leaveOut(i);
      scores[i] = miss.variance > 0 ? std::abs(miss.error) / std::sqrt(miss.variance) : 0;
      errors.push_back(std::abs(miss.error));
    }
    const double limit = limitOf(scores);
    Index found = -1;
    while (found < 0 && left >= 1) {
      const Index worst = std::ranges::max_element(scores) - scores.begin();
      if (scores[worst] <= limit) break;
      scores[worst] = 0;
      if (isCleared[worst] == 0 &&
          rejects(process, own.points.row(worst), own.values[worst], process.leaveOut(worst).error))
        found = worst;
      isCleared[worst] = 1;
    }
    if (found < 0) break;
    process.remove(found);
  }
  leastError_ = std::max(leastError_, limitOf(std::move(errors)));
}

}  // namespace modenet
