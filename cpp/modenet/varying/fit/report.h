#pragma once

#include <optional>

#include "modenet/core/shape.h"

namespace modenet {

// How good a fit is. The errors are relative errors, as in Errors.
struct FitReport {
  // On the rows that were fitted, without the outliers. Empty if a model was reduced without data.
  std::optional<double> trainingError;
  // To expect between the operating points, from holding whole ones out.
  std::optional<double> heldOutError;
  // To expect of a new row at a measured operating point.
  std::optional<double> rowError;
  // False if no operating point lies between others, so that only rows could be held out.
  bool heldOutPoints = false;
  // Of a reduced model, against the model that it came from.
  std::optional<double> reductionError;
  // The rows of which some value was set aside.
  Shape outliers;
};

}  // namespace modenet
