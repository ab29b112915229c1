#pragma once

#include "modenet/core/matrix_view.h"

namespace modenet {

// gram += rows·rowsᵀ, in its lower triangle. What lies above the diagonal is left undefined.
void addGram(const MatrixView<double>& gram, const MatrixView<const double>& rows);

void mirrorLowerTriangle(const MatrixView<double>& matrix);

}  // namespace modenet
