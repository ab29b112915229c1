#include "modenet/varying/grid.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "modenet/core/power.h"
#include "modenet/core/quantiles.h"
#include "modenet/core/rows.h"

namespace modenet {
namespace {

// A fit has a network at each node, and an unknown for each knot of each function, so these bound its time.
constexpr Index maxKnots = 32;
constexpr double maxNodes = 4096;

// So many points show every level of a grid of that size, and the spread of any other.
constexpr Index pointsForGrid = 4096;

// Clusters are told apart where one gap is so many times the next smaller one.
constexpr double clusterGapRatio = 2.5;
// Up to so many values that repeat are the grid itself, unless they are rounded readings: several clusters that are
// each narrower than this share of any gap.
constexpr Index fewLevels = 12;
constexpr double tightCluster = 0.08;
// So few values are levels even if none repeats.
constexpr Index alwaysLevels = 4;
// Values that differ by this share of their range do so by rounding alone.
constexpr double roundingBlur = 1e-6;

// The knots of a parameter that has no levels, or too many.
constexpr Index fewestSpreadKnots = 3;
constexpr Index mostKnotsOfScatter = 8;
constexpr Index mostKnotsOfManyLevels = 16;

// A spline through two close knots takes their noise for a steep slope, and swings wildly beside them. So two levels
// are one if they are nearer than this share of the gaps on both sides; or than these shares of both the mean gap and
// the parameter's length.
constexpr double twinShareOfGap = 0.1;
constexpr double twinShareOfMeanGap = 0.4;
constexpr double twinShareOfLength = 0.1;
// A cubic follows a function across this share of its length. Wider gaps get more knots.
constexpr double widestShareOfLength = 0.6;
// However long that is, two knots would allow only a straight line.
constexpr double widestShareOfRange = 0.7;

// Splits where the gaps between sorted values fall into two clear sizes: between set points, and within one.
// No cluster may be wider than `looseness` times the narrowest gap between two.
std::vector<double> clusterCentres(const std::vector<double>& values, double looseness) {
  std::vector<double> gaps(values.size());
  std::adjacent_difference(values.begin(), values.end(), gaps.begin());
  gaps[0] = 0;
  std::vector<double> sorted = Quantiles(gaps).sorted;
  std::ranges::reverse(sorted);
  std::vector<double> best;
  for (Index cuts = 1; cuts < std::min(maxKnots, std::ssize(values) / 2); ++cuts) {
    const double narrowestCut = sorted[cuts - 1];
    if (narrowestCut < clusterGapRatio * sorted[cuts]) continue;
    std::vector<double> centres;
    double widest = 0;
    Index repeated = 0;
    for (auto first = values.begin(); first != values.end();) {
      auto end = first + 1;
      while (end != values.end() && gaps[end - values.begin()] < narrowestCut) ++end;
      centres.push_back(std::accumulate(first, end, 0.0) / static_cast<double>(end - first));
      widest = std::max(widest, end[-1] - *first);
      repeated += end - first > 1 ? 1 : 0;
      first = end;
    }
    if (widest < looseness * narrowestCut && 3 * repeated >= 2 * std::ssize(centres)) best = centres;
  }
  return best;
}

std::vector<double> spread(const std::vector<double>& values, Index count) {
  std::vector<double> knots(count);
  // Halfway between even and by quantile: finer where the points are, and never bunched.
  for (Index i = 0; i < count; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(count - 1);
    const double quantile = values[std::lround(share * static_cast<double>(values.size() - 1))];
    knots[i] = (quantile + std::lerp(values.front(), values.back(), share)) / 2;
  }
  return knots;
}

std::vector<double> levelsOf(const std::vector<double>& values, Index axes) {
  std::vector<double> distinct;
  const double blur = roundingBlur * (values.back() - values.front());
  for (const double value : values) {
    if (distinct.empty() || value > distinct.back() + blur) distinct.push_back(value);
  }
  const Index count = std::ssize(distinct);
  const bool repeats = 2 * count <= std::ssize(values) || axes == 1 || count <= alwaysLevels;
  const bool few = repeats && count <= fewLevels;
  std::vector<double> knots = clusterCentres(distinct, few ? tightCluster : 1);
  if (count <= maxKnots && repeats && std::ssize(knots) <= (few ? 2 : 0)) {
    knots = distinct;
  } else if (knots.empty()) {
    const auto even = static_cast<Index>(roughPower(static_cast<double>(values.size()), 1 / static_cast<double>(axes)));
    knots = spread(values,
                   std::clamp<Index>(even, fewestSpreadKnots, repeats ? mostKnotsOfManyLevels : mostKnotsOfScatter));
  }
  return knots;
}

// Without twins, and with more knots in the gaps that are too wide for a function of this length, unless that is 0.
std::vector<double> evenedOut(const std::vector<double>& levels, double length) {
  const auto gapBefore = [&](Index i) {
    return i > 0 && i < std::ssize(levels) ? levels[i] - levels[i - 1] : HUGE_VAL;
  };
  const double range = levels.back() - levels.front();
  const double narrowest =
      std::min(twinShareOfLength * length, twinShareOfMeanGap * range / static_cast<double>(levels.size()));
  std::vector<double> knots{levels.front()};
  for (Index i = 1; i < std::ssize(levels); ++i) {
    const double from = knots.back();
    const double gap = levels[i] - from;
    const double beside = std::min({gapBefore(i - 1), gapBefore(i + 1), range});
    if (gap < std::max(twinShareOfGap * beside, narrowest)) continue;
    const double widest =
        length > 0 ? std::clamp(widestShareOfLength * length, range / fewLevels, widestShareOfRange * range) : HUGE_VAL;
    const double parts = std::ceil(gap / widest);
    for (int part = 1; part < parts; ++part) knots.push_back(from + gap * part / parts);
    knots.push_back(levels[i]);
  }
  return knots;
}

}  // namespace

Grid findGrid(const MatrixView<const double>& points, std::span<const double> lengths) {
  const std::vector<std::int32_t> picked = Selection{0, points.rows}.picks(pointsForGrid);
  Grid grid;
  double nodes = 1;
  for (Index axis = 0; axis < points.cols; ++axis) {
    std::vector<double> values;
    values.reserve(picked.size());
    for (const Index row : picked) values.push_back(points(row, axis));
    const Quantiles column(std::move(values));
    std::vector<double>& knots =
        grid.emplace_back(evenedOut(levelsOf(column.sorted, points.cols), lengths.empty() ? 0 : lengths[axis]));
    for (Index row = 0; row < points.rows; ++row) {
      if (knots.size() == 1 && points(row, axis) != knots[0]) knots.push_back(knots[0]);
      knots.front() = std::min(knots.front(), points(row, axis));
      knots.back() = std::max(knots.back(), points(row, axis));
    }
    nodes *= static_cast<double>(knots.size());
  }
  // Every node gets a local network, so a grid that would be vast is thinned along its longest axes.
  while (nodes > maxNodes) {
    std::vector<double>& longest = *std::ranges::max_element(grid, {}, &std::vector<double>::size);
    if (longest.size() <= 2) break;
    nodes *= 1 - 1 / static_cast<double>(longest.size());
    longest = spread(longest, std::ssize(longest) - 1);
  }
  return grid;
}

Index nearestNode(const Grid& grid, const double* point) {
  Index node = 0;
  for (const std::vector<double>& knots : grid) {
    const double value = *point++;
    const auto nearest = std::ranges::min_element(knots, {}, [value](double knot) { return std::abs(knot - value); });
    node = node * std::ssize(knots) + (nearest - knots.begin());
  }
  return node;
}

std::vector<double> pointOfNode(const Grid& grid, Index node) {
  std::vector<double> point(grid.size());
  for (Index axis = std::ssize(grid) - 1; axis >= 0; node /= std::ssize(grid[axis--]))
    point[axis] = grid[axis][node % std::ssize(grid[axis])];
  return point;
}

double unevennessOf(const Grid& grid) {
  double largest = 1;
  for (const std::vector<double>& knots : grid) {
    double narrowest = HUGE_VAL;
    double widest = 0;
    for (std::size_t i = 1; i < knots.size(); ++i) {
      narrowest = std::min(narrowest, knots[i] - knots[i - 1]);
      widest = std::max(widest, knots[i] - knots[i - 1]);
    }
    largest = std::max(largest, widest / narrowest);
  }
  return largest;
}

Shape sizesOf(const Grid& grid) {
  Shape sizes;
  for (const std::vector<double>& knots : grid) sizes.push_back(std::ssize(knots));
  return sizes;
}

}  // namespace modenet
