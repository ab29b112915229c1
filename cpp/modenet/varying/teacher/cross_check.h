#pragma once

#include <vector>

#include "modenet/scaling/transform.h"
#include "modenet/solve/gaussian_process.h"

namespace modenet {

// How well a process predicts some values without them.
struct HeldOutErrors {
  double meanSquare = 0;
  double rawMeanSquare = 0;  // the same before the output's transform
  double variance = 0;       // that the process expected, as a share of its signal's
  // The terms of Uncertainty that make its intervals hold for these errors.
  double scale = 0;
  double tail = 1;

  // Half the 95% interval, in the process's own deviations.
  [[nodiscard]] double reach() const;
};

// Holds out each row, and each level of each parameter with all its operating points. Rows alone would be too hopeful,
// since their neighbours on the same sweep give them away. So would single points, on a grid that is fine along one
// axis.
struct CrossCheck {
  HeldOutErrors ofRows;
  HeldOutErrors ofLevels;  // the same as those, if no parameter has a level between two others
  bool hasLevels = false;

  // The process must be inverted. Its first `axes` dimensions are parameters, and its values went through `transform`.
  Task run(const GaussianProcess& process, Index axes, Transform transform);
};

}  // namespace modenet
