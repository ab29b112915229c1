#pragma once

#include "modenet/tensor/decomposer.h"

namespace modenet {

// Refuses a mask that leaves nothing to go by for some slice of a decomposed mode.
void requireCompletable(const Shape& shape, const HosvdOptions& options);

// Fits a tensor around its missing values, which are zero in x, by expectation-maximisation: they start at the mean,
// and then take those of the fit. Any fit of high rank is exact on the known values, so some of those are held out at
// first, to choose the ranks by and to tell the error at the holes.
Tucker completeTensor(Tensor x, Decomposer& decomposer);

}  // namespace modenet
