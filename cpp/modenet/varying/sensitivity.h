#pragma once

#include "modenet/varying/varying_model.h"

// What a model says of its own answers. Points and inputs are checked as in VaryingModel::predict.
namespace modenet {

// Writes the exact derivatives of the raw outputs: [count][outputs][parameters] and [count][outputs][inputs].
// Those by a value that was clamped are zero.
void jacobian(const VaryingModel& model, const OperatingPoints& points, const double* inputs, Index count,
              double* byParameters, double* byInputs);

// Writes the bounds, each [count][outputs], within which a measurement lies with probability `level`.
void interval(VaryingModel& model, const OperatingPoints& points, const double* inputs, Index count, double level,
              double* lower, double* upper);

}  // namespace modenet
