#pragma once

#include "modenet/tensor/mode_svd.h"

namespace modenet {

// Whether both sides of an unfolding are so long beside this rank, that its leading vectors are much quicker to find
// than all.
bool isLongMode(ModeLayout layout, Index rank);

// The first `rank` singular values and left vectors of one mode's unfolding, by subspace iteration from a random start
// (Halko et al., 2011). It goes on until what they leave out of the tensor has all but stopped falling.
Spectrum leadingSpectrum(const Tensor& tensor, Index mode, Index rank, ThreadPool& pool);

// The squared norm of what these orthonormal rows leave out along a mode.
double squaresOutside(const Tensor& tensor, Index mode, const Tensor& vectors, ThreadPool& pool);

}  // namespace modenet
