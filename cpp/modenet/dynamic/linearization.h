#pragma once

#include "modenet/dynamic/dynamic_model.h"

namespace modenet {

// For departures from an equilibrium: x[t+1] = a·x[t] + b·u[t], and y[t] = c·x[t] + d·u[t].
struct Linearization {
  Tensor matrices;  // [a b; c d]
  std::vector<double> state;
  std::vector<double> output;
};

// The state near `guess` that changes least under constant inputs, stable or not.
std::vector<double> settle(DynamicModel& model, const OperatingPoints& point, const double* inputs,
                           std::vector<double> guess);

// At the equilibrium nearest to `guess`. If that is empty, at the one to which a run from the model's start leads.
// Refuses inputs under which the model has none.
Linearization linearize(DynamicModel& model, const OperatingPoints& point, const double* inputs,
                        std::vector<double> guess = {});

}  // namespace modenet
