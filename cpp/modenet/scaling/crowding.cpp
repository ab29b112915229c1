#include "modenet/scaling/crowding.h"

#include <algorithm>
#include <cmath>

#include "modenet/kernels/sort.h"

namespace modenet {

// Between neighbours among m random values lies a share u of the population, with P((m+1)·u < t) ≤ t. Those chances are
// combined by Fisher's method, whose sum is bounded as a gamma variable's. That finds several clusters too, but is
// blunt where values tie, as on a grid. So the span of all m is tested as well: it is a share s with a chance below
// m·sᵐ⁻¹.
double evidenceOfCrowding(std::vector<double> values, const std::vector<double>& population) {
  const Index count = std::ssize(values);
  sortColumns({values.data(), count, 1});
  const auto shareBetween = [&](double low, double high) {
    const auto within = std::ranges::count_if(population, [=](double value) { return low <= value && value <= high; });
    return static_cast<double>(std::max<Index>(within, 1)) / static_cast<double>(population.size());
  };
  const auto gaps = static_cast<double>(count - 1);
  double surprise = 0;
  for (Index k = 0; k + 1 < count; ++k)
    surprise -= std::log(std::min(1.0, (gaps + 2) * shareBetween(values[k], values[k + 1])));
  const double ofGaps = surprise > gaps ? surprise - gaps - gaps * std::log(surprise / gaps) : 0;
  const double ofSpan = -gaps * std::log(shareBetween(values.front(), values.back())) - std::log(gaps + 1);
  return std::max(ofGaps, ofSpan);
}

}  // namespace modenet
