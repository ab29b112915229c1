#pragma once

#include "modenet/core/matrix_view.h"

namespace modenet {

// The squared distance of `point` from each column of `others`, [dimensions, count], whose rows are contiguous.
void squaredDistances(double* to, const double* point, const MatrixView<const double>& others);

// Replaces each squared distance r² by the Matérn 5/2 correlation, k = (1 + s + s²/3)·exp(−s) with s = √5·r.
void matern(double* values, Index size);

// The same by −2·∂k/∂(r²).
void maternSlope(double* values, Index size);

}  // namespace modenet
