#pragma once

#include "modenet/core/matrix_view.h"
#include "modenet/core/rows.h"

namespace modenet {

// (value − offset − remainder)·factor for each element. A remainder is what float32 cannot hold of a large offset.
struct Standardization {
  const float* offsets;
  const float* remainders;  // null where all are zero
  const float* factors;
};

// `from` and the map's arrays are contiguous matrices of `to`'s size, which must not overlap them. Doubles lose their
// offset before they are rounded. Returns the largest magnitude written, which is NaN if any value is.
float standardize(const MatrixView<float>& to, Values from, const Standardization& map);

// The inverse, without the remainders.
void destandardize(float* to, const float* from, const Standardization& map, Index size);

double squaredDistance(const float* a, Values b, Index size);

// The squared distance of two standardized arrays, in their raw units.
double unscaledSquaredDistance(const float* a, const float* b, const float* factors, Index size);

}  // namespace modenet
