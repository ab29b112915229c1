#pragma once

#include <cmath>

#include "modenet/core/quantiles.h"

namespace modenet {

// Beyond these limits, a column's value is no measurement, but a slip or a code for "missing" such as −9999.
struct Fence {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;

  // Around the values that are joined to the middle ones by gaps of a likely width.
  static Fence around(const Quantiles& column);

  [[nodiscard]] bool excludes(double value) const { return value < low || value > high; }
};

}  // namespace modenet
