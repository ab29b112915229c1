#pragma once

#include <cstdint>
#include <vector>

#include "modenet/core/rows.h"

namespace modenet {

// What a scaling is for.
enum class Role : std::uint8_t {
  Inputs,
  // For a classifier without biases. They are centred as a whole, since the average sample then stands in for those.
  UnbiasedInputs,
  // For a window, which should find a pattern the same wherever it lies. They share an offset and a unit along each
  // line.
  SlidingInputs,
  Targets,
};

// Which values are kept from deciding a scaling.
enum class Trim : std::uint8_t {
  Nothing,
  Outliers,  // those that a wide gap sets apart
  Tails,     // long tails too
};

// The scaling that would give some rows a mean of zero and a spread near one, for each element of a sample.
// A spread is that of its line times that of its column. So lines or columns may come in their own units, and yet a
// bilinear relation between raw samples stays bilinear.
struct Estimate {
  Estimate(const Rows& rows, Role role, Trim trim);

  std::vector<double> means;
  // What to subtract: mostly the means.
  std::vector<double> centres;
  std::vector<double> spreads;
  // From the lowest value to the highest, after trimming. Zero for an element that is constant.
  std::vector<double> ranges;
  std::vector<double> lowest;
  // The widest range in spreads. Zero if the rows are all the same.
  double width = 0;
};

}  // namespace modenet
