#pragma once

#include "modenet/core/matrix_view.h"

namespace modenet {

// Copies a matrix of any strides, a transposed one included, into one with contiguous rows.
template <typename T>
void copyMatrix(const MatrixView<T>& to, const ConstMatrixView<T>& from);

// Reorders [first][second][inner] into [second][first][inner].
template <typename T>
void swapOuterAxes(T* to, const T* from, Index first, Index second, Index inner);

}  // namespace modenet
