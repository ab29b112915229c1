#include "modenet/scaling/linearity.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/sort.h"

namespace modenet {
namespace {

// Enough to be decisive, and few enough to take well under a millisecond for each element.
constexpr Index mostRowsForLine = 512;
constexpr Index mostTargets = 16;
constexpr Index fewestRowsForLine = 12;

// The rows are put into so many bands by the element's rank.
constexpr Index bandCount = 4;

// F statistics that noise passes about once in twenty times: with one degree of freedom, and with the bands' three.
constexpr double evidenceOfLine = 4;
constexpr double evidenceOfBands = 2.8;
// A share of a target's variance that is not worth bending an input for.
constexpr double negligibleShare = 1e-4;

using Column = std::vector<double>;

// Centred, and of unit length unless it is constant. So the dot product of two is their correlation.
Column normalized(Column column) {
  double mean = 0;
  for (const double value : column) mean += value / static_cast<double>(column.size());
  for (double& value : column) value -= mean;
  const double length = std::sqrt(squaredNorm(column.data(), std::ssize(column)));
  if (length > 0) scale(column.data(), 1 / length, std::ssize(column));
  return column;
}

double correlation(const Column& a, const Column& b) { return dot(a.data(), b.data(), std::ssize(a)); }

// For each value, how many are smaller.
Column ranksOf(Column values) {
  Column sorted = values;
  sortColumns({sorted.data(), std::ssize(sorted), 1});
  for (double& value : values) value = static_cast<double>(std::ranges::lower_bound(sorted, value) - sorted.begin());
  return values;
}

// The share of a target's variance that its means in the bands explain, once its line through `raw` is taken off.
double shareOfBands(const Column& raw, const Column& ranks, const Column& target) {
  const double slope = correlation(raw, target);
  std::array<double, bandCount> sums{};
  std::array<double, bandCount> counts{};
  for (std::size_t k = 0; k < raw.size(); ++k) {
    const Index band = static_cast<Index>(ranks[k]) * bandCount / std::ssize(raw);
    sums[band] += target[k] - slope * raw[k];
    ++counts[band];
  }
  double share = 0;
  for (Index band = 0; band < bandCount; ++band) share += sums[band] * sums[band] / std::max(counts[band], 1.0);
  return share;
}

}  // namespace

bool Linearity::canTell(const Rows& inputs) { return inputs.count() >= fewestRowsForLine && inputs.extent.isVector(); }

Linearity::Linearity(const Rows& inputs, const Rows& targets) : inputs_(inputs) {
  if (!canTell(inputs)) return;
  rows_ = inputs.selection.picks(mostRowsForLine);
  for (const Index element : Selection{0, targets.extent.size()}.picks(mostTargets))
    targets_.push_back(normalized(targets.column(element, rows_)));
}

bool Linearity::holdsFor(Index element) const {
  if (rows_.empty()) return false;
  const Column raw = normalized(inputs_.column(element, rows_));
  const Column ranks = ranksOf(raw);
  const Column normalizedRanks = normalized(ranks);
  const auto freedom = static_cast<double>(std::ssize(raw) - bandCount - 1);
  bool follows = false;
  for (const Column& target : targets_) {
    // Shares of the target's variance.
    const double ofLine = std::pow(correlation(raw, target), 2);
    const double ofRanks = std::pow(correlation(normalizedRanks, target), 2);
    const double ofBands = shareOfBands(raw, ranks, target);
    const double noise = std::max(0.0, 1 - ofLine - ofBands) / freedom;
    if (ofBands > std::max(evidenceOfBands * (bandCount - 1) * noise, negligibleShare)) return false;
    follows = follows || ofLine > std::max(evidenceOfLine * noise, ofRanks);
  }
  return follows;
}

}  // namespace modenet
