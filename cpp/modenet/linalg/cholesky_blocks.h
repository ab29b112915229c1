#pragma once

#include "modenet/core/task.h"
#include "modenet/core/thread_pool.h"
#include "modenet/linalg/tensor.h"

// The work of cholesky.h a block at a time: for matrices that take too long for one step, and for many right-hand
// sides.
namespace modenet {

// A multiple of every tile of the product kernel, and small enough for a block to lie on the stack.
inline constexpr Index choleskyBlock = 24;

// Factors the block of columns from `first` on, after those before it. Returns false if the matrix is not definite.
bool factorColumns(const MatrixView<double>& matrix, Index first, ThreadPool& pool);

Task factorCholeskyInSteps(MatrixView<double> matrix, bool& isDefinite, ThreadPool& pool);

// x ← L⁻¹·x for each of up to a block of rows, at the speed of a product.
void solveLower(const MatrixView<const double>& factor, const MatrixView<double>& rows);

// Replaces L by the whole inverse of L·Lᵀ.
Task invertFromCholesky(MatrixView<double> factor, ThreadPool& pool);

}  // namespace modenet
