#include "modenet/scaling/bulk.h"

#include <algorithm>
#include <cmath>

#include "modenet/kernels/sort.h"
#include "modenet/scaling/separable.h"

namespace modenet {
namespace {

// Sorting this many values takes about a millisecond.
constexpr Index valuesToSort = 1 << 15;
constexpr Index fewestRows = 32;

// Among fewer values, a wide gap comes about by chance.
constexpr Index fewestToShowGap = 8;

// In multiples of the distance that holds nine tenths of the values. For a bell curve that is 4.9 standard deviations.
constexpr double bodyWidth = 3;

// Room for the values that lie a little beyond those of the rows that were sorted.
constexpr double margin = 2;

// So many elements are sorted at once, which keeps them in cache.
constexpr Index elementsAtOnce = 64;

}  // namespace

// `sorted` is a column of the element's distances from its median. Those of zero are left out, so that an element that
// is mostly zero is judged by its other values.
void Bulk::measure(Index element, const MatrixView<const double>& sorted) {
  Index ties = 0;
  while (ties < sorted.rows && sorted(ties, 0) == 0) ++ties;
  const Index count = sorted.rows - ties;
  if (count < fewestToShowGap) return;
  const auto at = [&](Index rank) { return sorted(ties + rank, 0); };
  Index last = (3 * count - 1) / 4;
  // Values that span decades within their first three quarters leave wider gaps further out.
  const double gap = std::max(leastGap, leastGap / 3 * at(last) / at(last / 2));
  while (last + 1 < count && at(last + 1) <= gap * at(last)) ++last;
  const auto percentile = [&](Index percent) { return at((percent * last + 50) / 100); };
  whole[element] = margin * at(last);
  body[element] = std::min(whole[element], bodyWidth * percentile(90));
  tailFence[element] = gap * percentile(98);
  gapFence[element] = gap * at(last);
}

Bulk::Bulk(const Rows& rows)
    : medians(rows.extent.size()), body(medians), whole(medians), tailFence(medians), gapFence(medians) {
  const std::vector<std::int32_t> picked = rows.selection.picks(rows.affordable(valuesToSort, fewestRows));
  const Index size = rows.extent.size();
  std::vector<double> storage(picked.size() * std::min(size, elementsAtOnce));
  for (Index first = 0; first < size; first += elementsAtOnce) {
    const MatrixView<double> block{storage.data(), std::ssize(picked), std::min(size - first, elementsAtOnce)};
    for (Index k = 0; k < block.rows; ++k)
      (rows.sample(picked[k]) + first).visit([&](const auto* values) {
        std::copy_n(values, block.cols, &block(k, 0));
      });
    sortColumns(block);
    std::copy_n(&block(block.rows / 2, 0), block.cols, &medians[first]);
    for (Index k = 0; k < block.rows; ++k) {
      double* row = &block(k, 0);
      for (Index j = 0; j < block.cols; ++j) row[j] = std::abs(row[j] - medians[first + j]);
    }
    sortColumns(block);
    for (Index j = 0; j < block.cols; ++j) measure(first + j, block.block(0, j, block.rows, 1));
  }
  // A value that is usual for its line and column is no outlier, however seldom its own cell has it.
  for (std::vector<double>* radii : {&body, &whole, &tailFence, &gapFence}) {
    *radii = separableCover(*radii, rows.extent);
    std::ranges::replace(*radii, 0.0, HUGE_VAL);
  }
}

}  // namespace modenet
