#pragma once

#include <string>
#include <vector>

#include "modenet/scaling/transform.h"
#include "modenet/tensor/tensor_product.h"

namespace modenet {

// The values of a parameter or an input that a model knows, in raw units.
struct Range {
  double low;  // what was measured
  double high;
  double least;  // what is accepted, which reaches a little further
  double most;

  // From transformed values. It reaches a twentieth of its width past each end, or the given distance if that is more.
  static Range of(Transform transform, double low, double high, double below = 0, double above = 0);

  [[nodiscard]] bool accepts(double value) const { return value >= least && value <= most; }
};

// Makes each range reach as far as the other does.
void widen(std::vector<Range>& ranges, const std::vector<Range>& others);

// What a model knows of its table's columns. Any of the lists may be empty.
// The transforms of the inputs and outputs are not here, but in the local network's scalings.
struct Columns {
  std::vector<std::string> names;  // of the parameters
  std::vector<std::string> inputNames;
  std::vector<std::string> outputNames;
  std::vector<Transform> transforms;  // of the parameters. The model's knots are transformed values
  std::vector<Range> inputRanges;

  // For errors: `Input "slip"`, or else `Input 0`.
  [[nodiscard]] std::string nameOfInput(Index index) const;
  [[nodiscard]] std::string nameOfOutput(Index index) const;
};

}  // namespace modenet
