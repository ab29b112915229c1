#include "modenet/scaling/outliers.h"

#include <algorithm>
#include <cmath>

#include "modenet/scaling/bulk.h"

namespace modenet {
namespace {

using Indices = std::vector<std::int32_t>;

// Enough for the test of crowding to be decisive, and few enough for it to take some milliseconds at most.
constexpr Index mostTested = 16;
constexpr Index mostCompared = 1024;
constexpr Index mostElements = 1024;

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
    if (bulk.exceeds(rows.sample(index), radii)) found.push_back(static_cast<std::int32_t>(index));
  }
  return found;
}

// Whether the values of some element lie closer together in `some` than in rows drawn at random from `all`.
// Between neighbours among m random values lies a share u of all of them, with P((m+1)·u < t) ≤ t. Those chances are
// combined by Fisher's method, whose sum is bounded as a gamma variable's.
bool crowd(const Indices& some, const Rows& all) {
  const Rows tested = only(all, some);
  const Index count = std::min(tested.count(), mostTested);
  if (count < 2) return false;
  std::vector<Values> compared(std::min(all.count(), mostCompared));
  for (Index k = 0; k < std::ssize(compared); ++k) compared[k] = all.pick(k, std::ssize(compared));
  const Selection elements{0, all.extent.size()};
  const Index tests = std::min(elements.count, mostElements);
  std::vector<double> values(count);
  for (Index test = 0; test < tests; ++test) {
    const Index i = elements.pick(test, tests);
    for (Index k = 0; k < count; ++k) values[k] = tested.pick(k, count)[i];
    std::ranges::sort(values);
    std::vector<double> between(count - 1);
    for (const Values sample : compared) {
      const double value = sample[i];
      for (Index k = 0; k + 1 < count && values[k] <= value; ++k) between[k] += value <= values[k + 1] ? 1 : 0;
    }
    double surprise = 0;
    for (const double rows : between) {
      const double share = std::max(rows, 1.0) / static_cast<double>(compared.size());
      surprise -= std::log(std::min(1.0, share * static_cast<double>(count + 1)));
    }
    const auto terms = static_cast<double>(count - 1);
    const double evidence = surprise > terms ? surprise - terms - terms * std::log(surprise / terms) : 0;
    if (evidence > leastEvidence + std::log(static_cast<double>(tests))) return true;
  }
  return false;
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

  const Bulk ofTargets(targets);
  const Indices distant = outside(targets, ofTargets, ofTargets.tailFence);
  const Indices apart = outside(only(targets, distant), ofTargets, ofTargets.gapFence);
  if (holdOneCode(only(targets, apart), ofTargets) || !crowd(apart, inputs)) setAside(apart);
  Indices tail = distant;
  std::erase_if(tail, [&](std::int32_t index) { return isOutlier[index]; });
  if (std::ssize(tail) >= fewestInTail && !crowd(tail, inputs)) setAside(tail);
  const bool tailsCount = isLinear || !outside(only(targets, others), ofTargets, ofTargets.body).empty();
  if (tailsCount) inputTrim = Trim::Outliers;

  const Bulk ofInputs(only(inputs, others));
  const Indices stray = outside(only(inputs, others), ofInputs, ofInputs.gapFence);
  const double most = (isLinear ? mostStrayInputsIfLinear : mostStrayInputs) * static_cast<double>(others.size());
  if (crowd(stray, only(targets, others))) {
    if (tailsCount) inputTrim = Trim::Nothing;
  } else if (static_cast<double>(stray.size()) <= std::max(most, strayInputsInFewRows)) {
    setAside(stray);
  }

  for (Index k = 0; k < inputs.count(); ++k) {
    if (isOutlier[inputs.selection[k]]) rows.push_back(static_cast<std::int32_t>(inputs.selection[k]));
  }
}

}  // namespace modenet
