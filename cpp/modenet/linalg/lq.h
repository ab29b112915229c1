#pragma once

#include "modenet/core/matrix_view.h"
#include "modenet/core/thread_pool.h"

namespace modenet {

// Householder reflections turn [L panel] into [L′ 0], so that L′·L′ᵀ = L·Lᵀ + panel·panelᵀ with L′ lower triangular.
// This is the QR factorization of the transpose, taken a panel at a time. Unlike a Gram matrix, it keeps small
// singular values. The panel needs contiguous rows, and is overwritten.
void absorbPanel(const MatrixView<double>& lower, const MatrixView<double>& panel, ThreadPool& pool);

}  // namespace modenet
