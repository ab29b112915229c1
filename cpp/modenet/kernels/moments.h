#pragma once

#include <vector>

#include "modenet/core/rows.h"

namespace modenet {

// The running mean, spread and range of each element of some samples.
struct Moments {
  explicit Moments(Index size);

  // Each value is first brought within its `floors` and `ceilings`.
  void add(Values sample);

  std::vector<double> floors;
  std::vector<double> ceilings;
  double count = 0;
  std::vector<double> means;
  std::vector<double> squaredDeviations;
  std::vector<double> lowest;
  std::vector<double> highest;
};

// The largest distance of a sample's values from their centres, each in its own radius.
double farthestInRadii(Values sample, const double* centres, const double* radii, Index size);

}  // namespace modenet
