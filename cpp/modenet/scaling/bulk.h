#pragma once

#include <vector>

#include "modenet/core/rows.h"

namespace modenet {

// Where most of the values of each element lie. It comes from order statistics, so up to a quarter of the values may be
// anything. Each radius is a distance from the median, and infinite for an element that varies too seldom to tell.
struct Bulk {
  explicit Bulk(const Rows& rows);

  // Whether any of a sample's values lies outside these radii.
  [[nodiscard]] bool exceeds(Values sample, const std::vector<double>& radii) const;

  std::vector<double> medians;
  // Holds all of a bell curve, but not a long tail.
  std::vector<double> body;
  // Holds a long tail too: all the values up to the first wide gap between one and the next.
  std::vector<double> whole;
  // A wide gap beyond all but the last few values.
  std::vector<double> tailFence;
  // A wide gap beyond the whole.
  std::vector<double> gapFence;
};

}  // namespace modenet
