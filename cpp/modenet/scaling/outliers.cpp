#include "modenet/scaling/outliers.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "modenet/kernels/sort.h"
#include "modenet/scaling/bulk.h"
#include "modenet/scaling/crowding.h"
#include "modenet/scaling/linearity.h"

namespace modenet {
namespace {

using Indices = std::vector<std::int32_t>;

// Enough for the test of crowding to be decisive, and few enough for it to take some milliseconds at most.
constexpr Index mostTested = 16;
constexpr Index mostCompared = 512;
constexpr Index mostElements = 256;

// Rows that were drawn at random pass for crowded less than once in e⁴ = 55 times.
constexpr double leastEvidence = 4;

// Fewer rows can never be shown to crowd, so the end of a tail needs so many before it is judged.
constexpr Index fewestInTail = 4;

// Far inputs in more than this share of the rows will come up in use too, and the network must learn to answer them.
constexpr double mostStrayInputs = 0.01;
constexpr double mostStrayInputsIfLinear = 0.25;
constexpr double strayInputsInFewRows = 2;

Rows only(const Rows& rows, const Indices& indices) { return {rows.values, rows.extent, Selection::of(indices)}; }

Indices outside(const Rows& rows, const Bulk& bulk, const std::vector<double>& radii) {
  Indices found;
  for (Index k = 0; k < rows.count(); ++k) {
    const Index index = rows.selection[k];
    if (bulk.distance(rows.sample(index), radii) > 1) found.push_back(static_cast<std::int32_t>(index));
  }
  return found;
}

// Whether some element, or the distance of a whole sample from the bulk, tells `some` rows from the rest of `all`.
// The distance does for events that come at a different place in each sample.
bool crowd(const Indices& some, const Rows& all, const Bulk& bulk) {
  const Indices tested = Selection::of(some).picks(mostTested);
  if (tested.size() < 2) return false;
  const Indices compared = all.selection.picks(mostCompared);
  const Indices elements = Selection{0, all.extent.size()}.picks(mostElements);
  const double enough = leastEvidence + std::log(static_cast<double>(elements.size() + 1));
  const auto crowdIn = [&](const std::function<double(Values)>& feature) {
    const auto valuesIn = [&](const Indices& rows) {
      std::vector<double> values(rows.size());
      std::ranges::transform(rows, values.begin(), [&](std::int32_t row) { return feature(all.sample(row)); });
      return values;
    };
    return evidenceOfCrowding(valuesIn(tested), valuesIn(compared)) > enough;
  };
  return crowdIn([&](Values sample) { return bulk.distance(sample, bulk.body); }) ||
         std::ranges::any_of(elements, [&](Index i) { return crowdIn([i](Values sample) { return sample[i]; }); });
}

// Parts far rows at each wide gap, so that a real peak does not vouch for a glitch far beyond it.
std::vector<Indices> byDistance(const Rows& far, const Bulk& bulk) {
  std::vector<double> distances(far.count());
  for (Index k = 0; k < far.count(); ++k) distances[k] = bulk.distance(far.sample(far.selection[k]), bulk.gapFence);
  std::vector<double> sorted = distances;
  sortColumns({sorted.data(), far.count(), 1});
  std::vector<double> ends;
  for (std::size_t k = 0; k < sorted.size(); ++k) {
    if (k + 1 == sorted.size() || sorted[k + 1] > Bulk::leastGap * sorted[k]) ends.push_back(sorted[k]);
  }
  std::vector<Indices> groups(ends.size());
  for (Index k = 0; k < far.count(); ++k)
    groups[std::ranges::lower_bound(ends, distances[k]) - ends.begin()].push_back(
        static_cast<std::int32_t>(far.selection[k]));
  return groups;
}

// Whether the far values are all one number: a code for "missing", such as −9999.
bool holdOneCode(const Rows& rows, const Bulk& bulk) {
  double code = NAN;
  for (Index k = 0; k < rows.count(); ++k) {
    const Values sample = rows.sample(rows.selection[k]);
    for (Index i = 0; i < rows.extent.size(); ++i) {
      if (std::abs(sample[i] - bulk.medians[i]) <= bulk.gapFence[i]) continue;
      if (!std::isnan(code) && sample[i] != code) return false;
      code = sample[i];
    }
  }
  return true;
}

// Whether the targets are linear in some input that has a long tail.
bool followTail(const Rows& inputs, const Rows& targets, const Bulk& bulk) {
  if (!Linearity::canTell(inputs)) return false;
  const Indices far = Selection::of(outside(inputs, bulk, bulk.body)).picks(mostCompared);
  if (far.empty()) return false;
  const Linearity linearity(inputs, targets);
  return std::ranges::any_of(Selection{0, inputs.extent.size()}.picks(mostElements), [&](Index i) {
    const auto isInTail = [&](Index row) { return std::abs(inputs.sample(row)[i] - bulk.medians[i]) > bulk.body[i]; };
    return std::ranges::any_of(far, isInTail) && linearity.holdsFor(i);
  });
}

}  // namespace

Outliers::Outliers(const Rows& inputs, const Rows& targets, bool isLinear) {
  for (Index k = 0; k < inputs.count(); ++k) others.push_back(static_cast<std::int32_t>(inputs.selection[k]));
  std::vector<bool> isOutlier(std::ranges::max(others) + 1);
  const auto setAside = [&](const Indices& found) {
    // With many outputs, most rows may have a far value somewhere, and too little would be left to learn from.
    if (2 * found.size() > others.size()) return;
    for (const std::int32_t index : found) isOutlier[index] = true;
    std::erase_if(others, [&](std::int32_t index) { return isOutlier[index]; });
  };

  const Bulk ofInputs(inputs);
  const Bulk ofTargets(targets);
  const Indices distant = outside(targets, ofTargets, ofTargets.tailFence);
  const Indices apart = outside(only(targets, distant), ofTargets, ofTargets.gapFence);
  for (const Indices& group : byDistance(only(targets, apart), ofTargets)) {
    if (holdOneCode(only(targets, group), ofTargets) || !crowd(group, inputs, ofInputs)) setAside(group);
  }
  Indices tail = distant;
  std::erase_if(tail, [&](std::int32_t index) { return isOutlier[index]; });
  if (std::ssize(tail) >= fewestInTail && !crowd(tail, inputs, ofInputs)) setAside(tail);
  const bool tailsCount = isLinear || !outside(only(targets, others), ofTargets, ofTargets.body).empty() ||
                          followTail(only(inputs, others), only(targets, others), ofInputs);
  if (tailsCount) inputTrim = Trim::Outliers;

  const Indices far = outside(only(inputs, others), ofInputs, ofInputs.gapFence);
  const double most = (isLinear ? mostStrayInputsIfLinear : mostStrayInputs) * static_cast<double>(others.size());
  Indices stray;
  for (const Indices& group : byDistance(only(inputs, far), ofInputs)) {
    if (!crowd(group, only(targets, others), ofTargets)) stray.insert(stray.end(), group.begin(), group.end());
  }
  const bool dropsStray = static_cast<double>(stray.size()) <= std::max(most, strayInputsInFewRows);
  if (dropsStray) setAside(stray);
  if (tailsCount && stray.size() < far.size() && dropsStray) inputTrim = Trim::Nothing;

  for (Index k = 0; k < inputs.count(); ++k) {
    if (isOutlier[inputs.selection[k]]) rows.push_back(static_cast<std::int32_t>(inputs.selection[k]));
  }
}

}  // namespace modenet
