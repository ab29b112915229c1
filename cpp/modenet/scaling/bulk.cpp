#include "modenet/scaling/bulk.h"

#include <algorithm>
#include <cmath>

#include "modenet/scaling/separable.h"

namespace modenet {
namespace {

// Sorting this many values takes about a millisecond.
constexpr Index valuesToSort = 1 << 15;
constexpr Index fewestRows = 32;

// Among fewer values, a wide gap comes about by chance.
constexpr Index fewestToJudge = 8;

// The ratio of two neighbouring distances from the median that counts as a wide gap. Noise of any usual kind leaves
// none so wide.
constexpr double leastGap = 8;

// In multiples of the distance that holds nine tenths of the values. For a bell curve that is 4.9 standard deviations.
constexpr double bodyWidth = 3;

// Room for the values that lie a little beyond those of the rows that were sorted.
constexpr double margin = 2;

// Turns values into their distances from the median, in rising order, and returns the median. Values that equal it are
// left out, so that an element that is mostly zero is judged by its other values.
double toDistances(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  const double median = *middle;
  std::erase(values, median);
  for (double& value : values) value = std::abs(value - median);
  std::ranges::sort(values);
  return median;
}

}  // namespace

Bulk::Bulk(const Rows& rows)
    : medians(rows.extent.size()), body(medians), whole(medians), tailFence(medians), gapFence(medians) {
  std::vector<Values> picked(rows.affordable(valuesToSort, fewestRows));
  for (Index k = 0; k < std::ssize(picked); ++k) picked[k] = rows.pick(k, std::ssize(picked));
  std::vector<double> distances;
  for (Index i = 0; i < std::ssize(medians); ++i) {
    distances.resize(picked.size());
    std::ranges::transform(picked, distances.begin(), [i](Values sample) { return sample[i]; });
    medians[i] = toDistances(distances);
    if (std::ssize(distances) < fewestToJudge) continue;

    Index last = (3 * std::ssize(distances) - 1) / 4;
    // Values that span decades within their first three quarters leave wider gaps further out.
    const double gap = std::max(leastGap, leastGap / 3 * distances[last] / distances[last / 2]);
    while (last + 1 < std::ssize(distances) && distances[last + 1] <= gap * distances[last]) ++last;
    const auto quantile = [&](double share) { return distances[std::lround(share * static_cast<double>(last))]; };
    whole[i] = margin * distances[last];
    body[i] = std::min(whole[i], bodyWidth * quantile(0.9));
    tailFence[i] = gap * quantile(0.98);
    gapFence[i] = gap * distances[last];
  }
  // A value that is usual for its line and column is no outlier, however seldom its own cell has it.
  for (std::vector<double>* radii : {&body, &whole, &tailFence, &gapFence}) {
    *radii = separableCover(*radii, rows.extent);
    std::ranges::replace(*radii, 0.0, HUGE_VAL);
  }
}

bool Bulk::exceeds(Values sample, const std::vector<double>& radii) const {
  return sample.visit([&](const auto* values) {
    for (std::size_t i = 0; i < radii.size(); ++i) {
      if (std::abs(values[i] - medians[i]) > radii[i]) return true;
    }
    return false;
  });
}

}  // namespace modenet
