#pragma once

#include "modenet/core/matrix_view.h"
#include "modenet/core/rows.h"

namespace modenet {

// sign(value)·ln(1 + |value|/knee)·factor − offset for each element. It is linear well below the knee, so that zero and
// values of the other sign are defined too.
struct Logarithms {
  const float* knees;
  const float* factors;
  const float* offsets;
};

// Adds those to `to`. `from` and the terms' arrays are contiguous matrices of `to`'s size.
void addLogarithms(const MatrixView<float>& to, Values from, const Logarithms& terms);

}  // namespace modenet
