#include "modenet/scaling/log_terms.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "modenet/core/error.h"
#include "modenet/kernels/sort.h"

namespace modenet {
namespace {

// Enough rows to place the quartiles, and few enough to take well under a millisecond.
constexpr Index valuesToSort = 1 << 14;
constexpr Index fewestRowsToSort = 32;
constexpr Index mostRowsToSort = 512;
constexpr Index fewestToShowDecades = 16;

// So many of its elements decide for a line or column.
constexpr Index mostVoters = 7;

// Of the upper quartile to the lower. It is 3 for values spread evenly from zero, and 10 for two decades.
constexpr double leastQuartileRatio = 8;
// Of the largest value to the smallest. An 8-bit image stays below it, in any unit.
constexpr double leastSpan = 256;
// Values that swing about zero pass through every decade, but their small ones are no more telling for that.
constexpr double leastShareOfOneSign = 0.75;

// The distance between the quartiles of a bell curve, in standard deviations.
constexpr double quartilesInDeviations = 1.35;
// The share of the values that lie below the knee.
constexpr double belowKnee = 0.03;

// The magnitudes of the values that have the usual sign. There are none if too many have the other, or if their span is
// too short to be worth the sorting.
struct Magnitudes {
  explicit Magnitudes(std::vector<double> values) : sorted(std::move(values)) {
    std::erase(sorted, 0.0);
    const auto count = static_cast<double>(sorted.size());
    sign = 2 * std::ranges::count_if(sorted, [](double value) { return value > 0; }) >= std::ssize(sorted) ? 1 : -1;
    for (double& value : sorted) value *= sign;
    std::erase_if(sorted, [](double value) { return value < 0; });
    const bool suits = std::ssize(sorted) >= fewestToShowDecades &&
                       static_cast<double>(sorted.size()) >= leastShareOfOneSign * count &&
                       std::ranges::max(sorted) > leastSpan * std::ranges::min(sorted);
    if (!suits) sorted.clear();
    sortColumns({sorted.data(), std::ssize(sorted), 1});
  }

  [[nodiscard]] double quantile(double share) const {
    return sorted[std::lround(share * static_cast<double>(sorted.size() - 1))];
  }
  [[nodiscard]] bool spanDecades() const {
    return !sorted.empty() && quantile(0.75) > leastQuartileRatio * quantile(0.25) && quantile(belowKnee) > FLT_MIN;
  }

  std::vector<double> sorted;
  double sign = 1;
};

}  // namespace

LogTerms::LogTerms(Index size) : knees_(size, 1), factors_(size), offsets_(size) {}

LogTerms::LogTerms(const Rows& rows) : LogTerms(rows.extent.size()) {
  if (rows.values.type() == Values::Type::Byte) return;
  const std::vector<std::int32_t> picked =
      rows.selection.picks(std::min(mostRowsToSort, rows.affordable(valuesToSort, fewestRowsToSort)));
  const auto consider = [&](Index first, Index stride, Index count) {
    if (count > 1 && count == rows.extent.size()) return;
    const std::vector<std::int32_t> voters = Selection{0, count}.picks(mostVoters);
    std::vector<double> pooled;
    Index against = 0;
    for (const std::int32_t voter : voters) {
      const std::vector<double> values = rows.column(first + voter * stride, picked);
      if (Magnitudes(values).spanDecades()) {
        pooled.insert(pooled.end(), values.begin(), values.end());
      } else if (2 * ++against >= std::ssize(voters)) {
        return;
      }
    }
    const Magnitudes magnitudes(std::move(pooled));
    if (!magnitudes.spanDecades()) return;
    const double knee = magnitudes.quantile(belowKnee);
    const auto logAt = [&](double share) { return std::log(1 + magnitudes.quantile(share) / knee); };
    const double factor = quartilesInDeviations / (logAt(0.75) - logAt(0.25));
    for (Index i = first; i < first + count * stride; i += stride) {
      if (has(i)) continue;
      knees_[i] = static_cast<float>(knee);
      factors_[i] = static_cast<float>(factor);
      offsets_[i] = static_cast<float>(magnitudes.sign * logAt(0.5) * factor);
    }
  };
  rows.extent.forEachLineAndColumn(consider);
  declare();
}

double LogTerms::at(Index i, double raw) const {
  return has(i) ? std::copysign(std::log(1 + std::abs(raw) / knees_[i]), raw) * factors_[i] - offsets_[i] : 0;
}

void LogTerms::copyElement(Index i, const LogTerms& from) {
  knees_[i] = from.knees_[i];
  factors_[i] = from.factors_[i];
  offsets_[i] = from.offsets_[i];
}

void LogTerms::list(std::vector<NamedArray>& arrays, std::string_view prefix, const Shape& shape) {
  arrays.push_back({join({prefix, ".logKnee"}), shape, knees_.data()});
  arrays.push_back({join({prefix, ".logFactor"}), shape, factors_.data()});
  arrays.push_back({join({prefix, ".logOffset"}), shape, offsets_.data()});
}

// An element without a factor has no term, whatever its offset was.
void LogTerms::declare() {
  any_ = false;
  for (Index i = 0; i < std::ssize(factors_); ++i) {
    any_ = any_ || has(i);
    if (!has(i)) offsets_[i] = 0;
  }
}

}  // namespace modenet
