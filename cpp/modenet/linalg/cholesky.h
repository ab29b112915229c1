#pragma once

#include "modenet/core/thread_pool.h"
#include "modenet/linalg/tensor.h"

// Eigen's LLT would do, but this one runs on the fused, threaded products, and is most of a fit's time.
namespace modenet {

// Replaces a symmetric matrix by the lower triangular L with L·Lᵀ equal to it. Only the lower triangle is read.
// Returns false if the matrix is not positive definite.
bool factorCholesky(const MatrixView<double>& matrix, ThreadPool& pool);

// x ← L⁻¹·x, x ← L⁻ᵀ·x, and one after the other, which solves with the matrix.
void solveLower(const MatrixView<const double>& factor, double* x);
void solveUpper(const MatrixView<const double>& factor, double* x);
void solveCholesky(const MatrixView<const double>& factor, double* x);

// The X that minimises ‖X·basis − targets‖, for a basis of independent rows.
Tensor fitRows(const Tensor& basis, const Tensor& targets);

}  // namespace modenet
