#pragma once

#include <algorithm>

#include "modenet/network/spec.h"

namespace modenet {

// How a dynamic system is posed as a static one (NARX). The network takes
//   y[t−1], the differences y[t−1] − y[t−2], …, y[t−outputLags+1] − y[t−outputLags], and u[t], …, u[t−inputLags],
// and gives the step y[t] − y[t−1]. Successive outputs are nearly equal, so differences keep the network from spending
// its precision on copying one.
struct Lags {
  Index inputs = 1;
  Index outputs = 1;
  Index inputLags = 2;
  Index outputLags = 2;

  void validate() const;
  // Refuses a network that does not take the regressors to the outputs.
  void requireMatch(const NetworkSpec& network) const;
  [[nodiscard]] Index regressors() const { return outputLags * outputs + (inputLags + 1) * inputs; }
  // The steps that must be known before the first that has all its regressors.
  [[nodiscard]] Index history() const { return std::max(inputLags, outputLags); }

  // Steps before the first repeat it.
  void writeRegressors(const double* u, const double* y, Index step, double* to) const;
};

}  // namespace modenet
