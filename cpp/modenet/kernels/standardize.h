#pragma once

#include "modenet/core/matrix_view.h"

namespace modenet {

// to = (from − offsets)·factors, for bytes or floats. The three arrays are contiguous matrices of `to`'s size.
// `to` must not overlap them. Returns whether all of `from` is finite.
template <typename Source>
bool standardize(const MatrixView<float>& to, const Source* from, const float* offsets, const float* factors);

// to = from / factors + offsets
void destandardize(float* to, const float* from, const float* offsets, const float* factors, Index size);

// The squared distance of two standardized arrays, in their raw units.
double unscaledSquaredDistance(const float* a, const float* b, const float* factors, Index size);

}  // namespace modenet
