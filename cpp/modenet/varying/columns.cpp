#include "modenet/varying/columns.h"

#include <algorithm>

#include "modenet/core/error.h"

namespace modenet {
namespace {

// A trend that runs straight on is still about right this far past the data, and a sensor's noise gets no further.
constexpr double reachPastRange = 0.05;

std::string nameOfColumn(const char* role, const std::vector<std::string>& names, Index index) {
  return index < std::ssize(names) ? join({role, " \"", names[index], "\""}) : join({role, " ", index});
}

}  // namespace

Range Range::of(Transform transform, double low, double high, double below, double above) {
  const double reach = reachPastRange * (high - low);
  Range range{transform.invert(low), transform.invert(high), transform.invert(low - std::max(reach, below)),
              transform.invert(high + std::max(reach, above))};
  const double slack = roundingSlack(range.low, range.high);
  range.least = std::min(range.least, range.low - slack);
  range.most = std::max(range.most, range.high + slack);
  return range;
}

void widen(std::vector<Range>& ranges, const std::vector<Range>& others) {
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const auto [low, high, least, most] = ranges[i];
    ranges[i] = {std::min(low, others[i].low), std::max(high, others[i].high), std::min(least, others[i].least),
                 std::max(most, others[i].most)};
  }
}

std::string Columns::nameOfInput(Index index) const { return nameOfColumn("Input", inputNames, index); }
std::string Columns::nameOfOutput(Index index) const { return nameOfColumn("Output", outputNames, index); }

}  // namespace modenet
