#include "modenet/varying/teacher/transform_candidates.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace modenet {
namespace {

// Over a smaller ratio of the largest magnitude to the smallest, or to the scale, a transform is nearly straight.
constexpr double leastBendingRatio = 5;

// A transform that lowers the unevenness by this factor is taken to be what the values were laid out by.
constexpr double clearlyMoreEven = 1.5;

// Enough to tell even steps from growing ones, and few enough for chance not to make them uneven.
constexpr int stepsOfColumn = 20;

// Below it lie the small values of a column.
constexpr double smallShare = 0.1;

// Of the values that are not zero. Files keep a scale as float32.
float magnitudeAt(double share, const std::vector<double>& values) {
  std::vector<double> magnitudes;
  for (const double value : values) {
    if (std::abs(value) > FLT_MIN) magnitudes.push_back(std::abs(value));
  }
  return magnitudes.empty() ? 1 : static_cast<float>(Quantiles(std::move(magnitudes)).at(share));
}

// A column's distinct values or, if those are many, even steps through all but its tails, whose gaps are always wide.
std::vector<double> stepsOf(Quantiles column) {
  column.sorted.erase(std::ranges::unique(column.sorted).begin(), column.sorted.end());
  if (std::ssize(column.sorted) <= stepsOfColumn) return column.sorted;
  std::vector<double> steps;
  for (int step = 1; step < stepsOfColumn; ++step)
    steps.push_back(column.at(static_cast<double>(step) / stepsOfColumn));
  return steps;
}

// The sum of the squared gaps between neighbours, in units of the range. It is least for even steps.
double unevenness(const std::vector<double>& sorted, Transform transform) {
  const double range = transform.apply(sorted.back()) - transform.apply(sorted.front());
  double sum = 0;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    const double gap = (transform.apply(sorted[i]) - transform.apply(sorted[i - 1])) / range;
    sum += gap * gap;
  }
  return sum;
}

bool bends(const Quantiles& column, Transform transform) {
  const double largest = std::max(-column.at(0), column.at(1));
  if (transform.kind == Transform::Kind::Asinh) return largest > leastBendingRatio * transform.scale;
  return column.at(0) > FLT_MIN && largest > leastBendingRatio * column.at(0);
}

}  // namespace

float smallScaleOf(const std::vector<double>& values) { return magnitudeAt(smallShare, values); }

std::vector<Transform> candidatesForPlace(const Quantiles& column) {
  const Transform bent = column.at(0) > 0 ? Transform{Transform::Kind::Log}
                                          : Transform{Transform::Kind::Asinh, smallScaleOf(column.sorted)};
  const std::vector<double> steps = stepsOf(column);
  const double gain = bends(column, bent) ? unevenness(steps, {}) / unevenness(steps, bent) : 0;
  if (gain > clearlyMoreEven) return {bent, {}};
  if (gain > 1) return {{}, bent};
  return {{}};
}

std::vector<Transform> candidatesForOutput(const Quantiles& column) {
  std::vector<Transform> candidates(1);
  for (const Transform transform : {Transform{Transform::Kind::Log},
                                    {Transform::Kind::Asinh, smallScaleOf(column.sorted)},
                                    {Transform::Kind::Asinh, magnitudeAt(0.5, column.sorted)}}) {
    if (bends(column, transform)) candidates.push_back(transform);
  }
  return candidates;
}

}  // namespace modenet
