#include "modenet/scaling/estimate.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "modenet/kernels/moments.h"
#include "modenet/scaling/bulk.h"
#include "modenet/scaling/separable.h"

namespace modenet {
namespace {

// Enough values to estimate from, and few enough to take about two milliseconds.
constexpr Index valuesToObserve = 1'500'000;
constexpr Index fewestRows = 32;

// A range this small against the values themselves is rounding, not variation. An offset has 48 bits.
constexpr double floatNoise = 4e-7;
constexpr double doubleNoise = 1e-13;

// The unit of a constant is at least this share of it, so that float32 can always hold it well enough.
constexpr double unitOfConstant = 1e-3;

// The levels of an 8-bit image.
constexpr double greyLevels = 256;

Moments momentsOf(const Rows& rows, Trim trim) {
  Moments moments(rows.extent.size());
  if (trim != Trim::Nothing) {
    const Bulk bulk(rows);
    const std::vector<double>& radii = trim == Trim::Tails ? bulk.body : bulk.whole;
    for (std::size_t i = 0; i < radii.size(); ++i) {
      moments.floors[i] = bulk.medians[i] - radii[i];
      moments.ceilings[i] = bulk.medians[i] + radii[i];
    }
  }
  const Index picks = rows.affordable(valuesToObserve, fewestRows);
  for (Index k = 0; k < picks; ++k) moments.add(rows.pick(k, picks));
  return moments;
}

// Pixels on one background, with ranges that 8 bits can hold, share a unit however few samples were seen.
bool isImage(const std::vector<double>& ranges, const std::vector<double>& lowest, Extent extent) {
  if (extent.isVector() || std::ranges::count(lowest, lowest[0]) < extent.size()) return false;
  std::vector<double> widths(extent.lines() + extent.cols);
  for (Index i = 0; i < extent.size(); ++i) {
    for (const Index k : {i / extent.cols, extent.lines() + i % extent.cols})
      widths[k] = std::max(widths[k], ranges[i]);
  }
  std::erase(widths, 0.0);
  return std::ranges::min(widths) * greyLevels >= std::ranges::max(widths);
}

// Units come from ranges, since a standard deviation would magnify the rarely lit pixels at an image's edge.
std::vector<double> unitsOf(const std::vector<double>& ranges, const Moments& moments, Extent extent, Role role) {
  const double widest = std::ranges::max(ranges);
  std::vector<double> units(ranges.size(), widest);
  if (isImage(ranges, moments.lowest, extent)) return units;
  units = separableCover(ranges, extent);
  // What never varied takes the widest unit of the inputs or the narrowest of the targets: either way, a later change
  // or an error in it does the least harm.
  double fill = widest;
  for (const double unit : units) fill = role == Role::Targets && unit > 0 ? std::min(fill, unit) : fill;
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (units[i] == 0) units[i] = std::max(fill, unitOfConstant * std::abs(moments.means[i]));
  }
  return units;
}

// Of term(i) for each element.
template <typename Term>
double meanOf(Index size, const Term& term) {
  double sum = 0;
  for (Index i = 0; i < size; ++i) sum += term(i);
  return sum / static_cast<double>(size);
}

// Gives these elements one unit, and one centre, unless theirs lie too far apart to be of one quantity.
void level(std::span<double> centres, std::span<double> spreads) {
  constexpr double alikeUnits = 8;
  const auto [narrowest, widest] = std::ranges::minmax(spreads);
  if (widest > alikeUnits * narrowest) return;
  const Index size = std::ssize(centres);
  const double unit = std::sqrt(meanOf(size, [&](Index i) { return spreads[i] * spreads[i]; }));
  std::ranges::fill(spreads, unit);
  const double overall = meanOf(size, [&](Index i) { return centres[i]; });
  if (meanOf(size, [&](Index i) { return (centres[i] - overall) * (centres[i] - overall); }) < unit * unit)
    std::ranges::fill(centres, overall);
}

}  // namespace

Estimate::Estimate(const Rows& rows, Role role, Trim trim) {
  const Index size = rows.extent.size();
  const Moments moments = momentsOf(rows, trim);
  const double noise = rows.values.type() == Values::Type::Double ? doubleNoise : floatNoise;
  centres = means = moments.means;
  lowest = moments.lowest;
  ranges.resize(size);
  for (Index i = 0; i < size; ++i) {
    const double range = moments.highest[i] - moments.lowest[i];
    ranges[i] = range > noise * std::abs(moments.highest[i]) ? range : 0;
  }
  if (std::ranges::max(ranges) == 0) {
    const double magnitude = std::sqrt(meanOf(size, [&](Index i) { return centres[i] * centres[i]; }));
    spreads.assign(size, magnitude == 0 ? 1 : role == Role::Targets ? unitOfConstant * magnitude : magnitude);
    // Centring equal inputs would erase them, and a network without biases could learn nothing from its first.
    if (role != Role::Targets) centres.assign(size, 0);
    return;
  }
  spreads = unitsOf(ranges, moments, rows.extent, role);
  const double variance =
      meanOf(size, [&](Index i) { return moments.squaredDeviations[i] / (spreads[i] * spreads[i]); }) / moments.count;
  const bool shareUnit = std::ranges::count(spreads, spreads[0]) == size;
  width = 1 / std::sqrt(variance);
  for (double& spread : spreads) spread /= width;
  if (role == Role::UnbiasedInputs && shareUnit) level(centres, spreads);
  if (role != Role::SlidingInputs) return;
  const Index run = rows.extent.cols * (shareUnit || rows.extent.channels > 1 ? rows.extent.rows : 1);
  for (Index first = 0; first < size; first += run)
    level(std::span(centres).subspan(first, run), std::span(spreads).subspan(first, run));
  for (Index i = 0; i < size; ++i) width = std::max(width, ranges[i] / spreads[i]);
}

}  // namespace modenet
