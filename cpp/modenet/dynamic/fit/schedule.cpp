#include "modenet/dynamic/fit/schedule.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "modenet/core/quantiles.h"

namespace modenet::identification {
namespace {

// Each term repeats the linear part's weights. With more, a fit takes too long.
constexpr Index mostScheduleTerms = 20;
// A parameter with more levels than this gets even knots.
constexpr Index mostScheduleKnots = 9;
// Levels that lie closer than this share of the range are one level, measured twice.
constexpr double leastLevelGap = 0.02;
// A positive parameter whose ends differ by this factor may be better seen through its logarithm.
constexpr double leastRatioForLog = 20;
constexpr Index scheduleSamples = 2000;

// Some of a parameter's values, and its extremes.
Quantiles valuesAlong(std::span<const Record> records, Index axes, Index axis) {
  Index total = 0;
  for (const Record& record : records) total += record.points.shared ? 1 : record.steps;
  const Index stride = divideRoundingUp(total, scheduleSamples);
  std::vector<double> values(2, records[0].points.values[axis]);
  Index seen = 0;
  for (const Record& record : records) {
    for (Index t = 0; t < (record.points.shared ? 1 : record.steps); ++t) {
      const double value = record.points.of(t, axes)[axis];
      values[0] = std::min(values[0], value);
      values[1] = std::max(values[1], value);
      if (seen++ % stride == 0) values.push_back(value);
    }
  }
  return Quantiles(std::move(values));
}

// The logarithm suits values whose mean lies nearer the middle of their range through it.
Transform transformFor(const std::vector<double>& sorted) {
  const Transform logarithm{Transform::Kind::Log};
  if (sorted.front() <= 0 || sorted.back() < leastRatioForLog * sorted.front()) return {};
  const auto lopsidedness = [&](Transform transform) {
    const double low = transform.apply(sorted.front());
    double sum = 0;
    for (const double value : sorted) sum += transform.apply(value) - low;
    return std::abs(sum / static_cast<double>(sorted.size()) / (transform.apply(sorted.back()) - low) - 0.5);
  };
  return lopsidedness(logarithm) < lopsidedness({}) / 2 ? logarithm : Transform();
}

std::vector<double> knotsFor(const std::vector<double>& sorted, Transform transform) {
  const double low = transform.apply(sorted.front());
  const double high = transform.apply(sorted.back());
  std::vector<double> knots{low};
  for (const double value : sorted) {
    if (transform.apply(value) - knots.back() > leastLevelGap * (high - low)) knots.push_back(transform.apply(value));
  }
  if (std::ssize(knots) > mostScheduleKnots) {
    knots.resize(Schedule::mostDegree + 2);
    for (Index i = 0; i < std::ssize(knots); ++i)
      knots[i] = low + (high - low) * static_cast<double>(i) / static_cast<double>(knots.size() - 1);
  }
  knots.back() = high;
  return knots;
}

}  // namespace

Schedule::Schedule(std::span<const Record> records, Index axes, const Shape& ranks, Grid knots,
                   std::vector<Transform> transforms)
    : knots_(std::move(knots)), transforms_(std::move(transforms)) {
  for (Index axis = std::ssize(knots_); axis < axes; ++axis) {
    const Quantiles values = valuesAlong(records, axes, axis);
    transforms_.push_back(transformFor(values.sorted));
    knots_.push_back(knotsFor(values.sorted, transforms_.back()));
  }
  listTerms(ranks);
}

// Each term is one of the degree before, raised along its last parameter or a later one.
void Schedule::listTerms(const Shape& ranks) {
  terms_.emplace_back(axes());
  for (Index degree = 1, first = 0; degree <= mostDegree; ++degree) {
    const Index end = std::ssize(terms_);
    for (Index term = std::exchange(first, end); term < end; ++term) {
      for (Index axis = axes() - 1; axis >= 0; --axis) {
        Shape raised = terms_[term];
        // A cubic through four levels would have nothing to check it.
        const Index levels = std::ssize(knots_[axis]);
        const Index most = std::min(levels > mostDegree ? levels - 1 : levels,
                                    ranks.empty() ? mostDegree + 1 : ranks[axis % std::ssize(ranks)]);
        if (++raised[axis] < most) terms_.push_back(raised);
        if (terms_[term][axis] > 0) break;
      }
    }
    if (std::ssize(terms_) <= mostScheduleTerms) continue;
    terms_.resize(end);
    return;
  }
}

Index Schedule::degreeOf(Index term) const {
  return std::accumulate(terms_[term].begin(), terms_[term].end(), Index{0});
}

Index Schedule::termsUpTo(Index degree) const {
  Index count = 1;
  while (count < std::ssize(terms_) && degreeOf(count) <= degree) ++count;
  return count;
}

Index Schedule::degreeAlong(Index axis, Index terms) const {
  Index degree = 0;
  for (Index term = 0; term < terms; ++term) degree = std::max(degree, terms_[term][axis]);
  return degree;
}

double Schedule::legendre(Index axis, Index degree, double place) const {
  if (degree == 0) return 1;
  const std::vector<double>& knots = knots_[axis];
  const double x = 2 * (place - knots.front()) / (knots.back() - knots.front()) - 1;
  return degree == 1 ? x : degree == 2 ? 1.5 * x * x - 0.5 : (2.5 * x * x - 1.5) * x;
}

Splines Schedule::polynomials(Index axis, Index degree) const {
  const std::vector<double>& knots = knots_[axis];
  Tensor values({std::ssize(knots), degree + 1});
  for (Index i = 0; i < values.size(); ++i)
    values.data()[i] = legendre(axis, i % (degree + 1), knots[i / (degree + 1)]);
  return {knots, std::move(values)};
}

void Schedule::evaluate(const double* point, double* values) const {
  std::fill_n(values, terms_.size(), 1.0);
  for (Index axis = 0; axis < axes(); ++axis) {
    const double place = std::clamp(transforms_[axis].apply(point[axis]), knots_[axis].front(), knots_[axis].back());
    for (std::size_t term = 1; term < terms_.size(); ++term) values[term] *= legendre(axis, terms_[term][axis], place);
  }
}

}  // namespace modenet::identification
