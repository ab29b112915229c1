#include "modenet/varying/data/fence.h"

#include <algorithm>

#include "modenet/core/shape.h"

namespace modenet {
namespace {

// With fewer rows, nothing tells a stray value from a wide step.
constexpr Index fewestRowsToFence = 12;

// Up to this share of the values at each end may be stray.
constexpr double mostStrayShare = 0.2;

// A few values are stray past a gap of so many times the range of the rest. No planned sweep has such a step.
constexpr double strayGap = 10;
constexpr double fewStrayShare = 0.01;
constexpr Index fewStrayRows = 2;
// More of them could be an operating point of their own. They must be all equal, as a code is, and this far out.
constexpr double codeGap = 100;
// Loggers write 999, −9999 and the like for "missing". Those are stray as soon as they stand clear of the rest.
constexpr double gapOfNines = 0.5;
constexpr double leastNines = 999;

bool isAllNines(double value) {
  double nines = leastNines;
  while (nines < std::abs(value)) nines = 10 * nines + 9;
  return nines == std::abs(value);
}

}  // namespace

Fence Fence::around(const Quantiles& column) {
  const std::vector<double>& values = column.sorted;
  const Index count = std::ssize(values);
  if (count < fewestRowsToFence) return {};
  const Index few = std::max(fewStrayRows, static_cast<Index>(fewStrayShare * static_cast<double>(count)));
  auto first = static_cast<Index>(mostStrayShare * static_cast<double>(count));
  Index last = count - 1 - first;
  const double lowerMiddle = values[first];
  const double upperMiddle = values[last];
  // How far past one end a value may lie. Values of one sign may grow by decades, so they may also step by the ratio
  // that they have grown by.
  const auto reachPast = [&](Index end, double gap) {
    const double ratio = values[end] / (end == last ? lowerMiddle : upperMiddle);
    return std::max(gap * (values[last] - values[first]),
                    std::isfinite(ratio) ? std::abs(values[end]) * (ratio - 1) : 0);
  };
  // Moves `end` outwards by one value, unless that is stray.
  const auto extend = [&](Index& end, Index outermost) {
    if (end == outermost) return false;
    const Index next = end + (outermost > end ? 1 : -1);
    const bool areEqual = values[next] == values[outermost];
    const double gap = areEqual && isAllNines(values[next]) ? gapOfNines
                       : std::abs(outermost - end) <= few   ? strayGap
                       : areEqual                           ? codeGap
                                                            : HUGE_VAL;
    const bool isStray = values[first] < values[last] && std::abs(values[next] - values[end]) > reachPast(end, gap);
    if (!isStray) end = next;
    return !isStray;
  };
  while (extend(last, count - 1) || extend(first, 0)) {
  }
  if (values[first] == values[last]) return {};
  // A limit lies no further out than halfway to the first stray value.
  return {std::max(values[first] - reachPast(first, strayGap),
                   first > 0 ? (values[first] + values[first - 1]) / 2 : -HUGE_VAL),
          std::min(values[last] + reachPast(last, strayGap),
                   last + 1 < count ? (values[last] + values[last + 1]) / 2 : HUGE_VAL)};
}

}  // namespace modenet
