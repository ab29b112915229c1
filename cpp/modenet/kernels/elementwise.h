#pragma once

#include "modenet/core/matrix_view.h"

// Vectorised loops over contiguous arrays of float or double.
namespace modenet {

// to = a + factor·b; `to` may be either of them.
template <typename T>
void addScaled(T* to, const T* a, T factor, const T* b, Index size);

template <typename T>
void scale(T* values, T factor, Index size);

template <typename T>
void exponentiate(T* values, Index size);

template <typename T>
T dot(const T* a, const T* b, Index size);

// to = from·diag(factors), on contiguous rows.
void scaleColumns(const MatrixView<double>& to, const MatrixView<const double>& from, const double* factors);

// Each row of `to` becomes the outer product of that row of `left` with that of `right`.
template <typename T>
void outerProducts(const MatrixView<T>& to, const MatrixView<const T>& left, const MatrixView<const T>& right);

// (x, y) ← (c·x − s·y, s·x + c·y)
void rotate(double* x, double* y, double c, double s, Index size);

template <typename T>
bool allFinite(const T* values, Index size);

// Right for floats of any magnitude, also where their squares would overflow or vanish.
template <typename T>
double squaredNorm(const T* values, Index size);

}  // namespace modenet
