#include "modenet/scaling/revision.h"

#include <algorithm>
#include <cmath>

#include "modenet/scaling/output_range.h"
#include "modenet/scaling/separable.h"

namespace modenet {
namespace {

// A network learns about as well from data that is so many times wider, or narrower, than its scaling expects.
constexpr double tolerableWidening = 2.5;
constexpr double tolerableNarrowing = 12;
// In spreads. Data that reaches past the learned range may be this far off centre.
constexpr double tolerableShift = 2;
// A stream that has moved for good lies at one end of a range that was widened to cover both places: so many of its own
// spreads off centre. Less narrowing is tolerated then.
constexpr double oneEnd = 2;

// A first look at so many values shows that a scaling still suits, at a small part of the cost of an estimate.
constexpr Index valuesToGlance = 1 << 16;
constexpr Index fewestToGlance = 16;

// In fewer rows, one constant far from its offset is more likely a code for a missing value than a new level.
constexpr Index fewestForNewLevel = 8;

// A range that is covered spans so many spreads, about as that of a few dozen normal values does.
constexpr double spreadsInRange = 4;

// Compares an estimate's elements with a scaling's.
struct Comparison {
  const Scaling& scaling;
  const Estimate& estimate;
  const Revision& revision;
  // Below 1, asks whether an element is that share of the way to being unsuited.
  double strictness = 1;

  [[nodiscard]] bool hasOutgrown(Index i) const {
    const double learned = strictness * Scaling::learnedShare * scaling.bound();
    const double range = estimate.ranges[i] * scaling.factor(i);
    const double low = scaling.scaled(i, estimate.lowest[i]);
    const bool isOffCentre = std::abs(scaling.scaled(i, estimate.means[i])) > strictness * tolerableShift;
    return (isOffCentre && std::max(-low, low + range) > learned) || range > tolerableWidening * learned;
  }
  [[nodiscard]] bool hasShrunk(Index i) const {
    const double spread = estimate.spreads[i] * scaling.factor(i);
    const bool hasMoved = revision.keepsRange && std::abs(scaling.scaled(i, estimate.means[i])) > oneEnd * spread;
    // A log term resolves each part of the range already.
    if (revision.keepsRange && scaling.logTerms().has(i)) return false;
    return revision.mayNarrow && estimate.ranges[i] > 0 &&
           spread * strictness * (hasMoved ? oneEnd : tolerableNarrowing) < 1;
  }
};

bool suitsAtAGlance(const Scaling& scaling, const Rows& rows, const Revision& revision) {
  const std::vector<std::int32_t> picked = rows.selection.picks(rows.affordable(valuesToGlance, fewestToGlance));
  const Estimate glance({rows.values, rows.extent, Selection::of(picked)}, scaling.role(), Trim::Nothing);
  const Comparison comparison{scaling, glance, revision};
  for (Index i = 0; i < rows.extent.size(); ++i) {
    if (comparison.hasOutgrown(i) || comparison.hasShrunk(i)) return false;
  }
  return true;
}

}  // namespace

Change revise(Scaling& scaling, const Rows& rows, const Revision& revision) {
  if (scaling.activation() != Activation::Identity)
    return bringWithinReach(scaling, Estimate(rows, scaling.role(), revision.trim), true) ? Change::Outgrown
                                                                                          : Change::None;
  if (suitsAtAGlance(scaling, rows, revision)) return Change::None;
  const Estimate trimmed(rows, scaling.role(), revision.trim);
  // Bursts in a quiet stream are what its range is there for, so narrowing counts every value.
  const Estimate whole = revision.keepsRange ? Estimate(rows, scaling.role(), Trim::Nothing) : trimmed;
  const auto hasOutgrown = [&](Index i, double strictness) {
    return Comparison{scaling, trimmed, revision, strictness}.hasOutgrown(i) &&
           (trimmed.ranges[i] > 0 || rows.count() >= fewestForNewLevel);
  };
  const auto hasShrunk = [&](Index i, double strictness) {
    return Comparison{scaling, whole, revision, strictness}.hasShrunk(i);
  };

  const Index size = rows.extent.size();
  std::vector<double> centres(size);
  std::vector<double> ratios(size, 1);
  Change change = Change::None;
  for (Index i = 0; i < size; ++i) {
    change = std::max(change, hasOutgrown(i, 1) ? Change::Outgrown : hasShrunk(i, 1) ? Change::Narrowed : Change::None);
    centres[i] = scaling.offset(i);
    // Elements that are half way there move as well, so that a line moves as a whole.
    const bool narrows = hasShrunk(i, 0.5);
    if (!narrows && !hasOutgrown(i, 0.5)) continue;
    centres[i] = trimmed.means[i];
    const double ratio = trimmed.ranges[i] > 0 ? trimmed.spreads[i] * scaling.factor(i) : 1;
    ratios[i] = narrows ? ratio : std::max(1.0, ratio);
    if (narrows || !revision.keepsRange) continue;
    const double middle = scaling.scaled(i, trimmed.means[i]);
    const double half = trimmed.ranges[i] * scaling.factor(i) / 2;
    const double low = std::min(-spreadsInRange / 2, middle - half);
    const double high = std::max(spreadsInRange / 2, middle + half);
    centres[i] = scaling.raw(i, (low + high) / 2);
    ratios[i] = std::max(ratios[i], (high - low) / spreadsInRange);
  }
  if (change == Change::None) return change;

  ratios = separableCover(ratios, rows.extent);
  for (Index i = 0; i < size; ++i) scaling.setElement(i, centres[i], ratios[i] / scaling.factor(i));
  scaling.admit(trimmed.width);
  scaling.declare(Scaling::State::Learned);
  return change;
}

}  // namespace modenet
