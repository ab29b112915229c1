#include "modenet/varying/grid.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace modenet {
namespace {

// A fit has a network at each node, and an unknown for each knot of each function, so these bound its time.
constexpr Index maxKnots = 32;
constexpr double maxNodes = 4096;

// A heap sort is a tenth of the code of std::sort.
void sortRising(std::vector<double>& values) {
  std::ranges::make_heap(values);
  std::ranges::sort_heap(values);
}

// Splits where the gaps between sorted values fall into two clear sizes: between set points, and within one.
// No cluster may be wider than `looseness` times the narrowest gap between two.
std::vector<double> clusterCentres(const std::vector<double>& values, double looseness) {
  std::vector<double> gaps(values.size());
  std::adjacent_difference(values.begin(), values.end(), gaps.begin());
  gaps[0] = 0;
  std::vector<double> sorted = gaps;
  sortRising(sorted);
  std::ranges::reverse(sorted);
  std::vector<double> best;
  for (Index cuts = 1; cuts < std::min(maxKnots, std::ssize(values) / 2); ++cuts) {
    const double narrowestCut = sorted[cuts - 1];
    if (narrowestCut < 2.5 * sorted[cuts]) continue;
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

std::vector<double> knotsOf(std::vector<double> values, Index axes) {
  sortRising(values);
  std::vector<double> distinct;
  // Values that differ by rounding alone are one.
  const double blur = 1e-6 * (values.back() - values.front());
  for (const double value : values) {
    if (distinct.empty() || value > distinct.back() + blur) distinct.push_back(value);
  }
  const Index count = std::ssize(distinct);
  const bool repeats = 2 * count <= std::ssize(values) || axes == 1 || count <= 4;
  // A few values that repeat are the grid itself, unless they are rounded readings: several very tight clusters.
  const bool few = repeats && count <= 12;
  std::vector<double> knots = clusterCentres(distinct, few ? 0.08 : 1);
  if (count <= maxKnots && repeats && std::ssize(knots) <= (few ? 2 : 0)) {
    knots = distinct;
  } else if (knots.empty()) {
    const auto even = static_cast<Index>(std::pow(static_cast<float>(values.size()), 1 / static_cast<float>(axes)));
    knots = spread(values, std::clamp<Index>(even, 3, repeats ? 16 : 8));
  }
  knots.front() = values.front();
  knots.back() = values.back();
  return knots;
}

}  // namespace

Grid findGrid(const Tensor& points) {
  const Tensor columns = points.transposed();
  Grid grid;
  double nodes = 1;
  for (Index axis = 0; axis < columns.rows(); ++axis) {
    grid.push_back(knotsOf({columns.row(axis), columns.row(axis + 1)}, columns.rows()));
    nodes *= static_cast<double>(grid.back().size());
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

Shape sizesOf(const Grid& grid) {
  Shape sizes;
  for (const std::vector<double>& knots : grid) sizes.push_back(std::ssize(knots));
  return sizes;
}

}  // namespace modenet
