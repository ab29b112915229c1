#pragma once

#include "modenet/core/thread_pool.h"
#include "modenet/linalg/tensor.h"

// This runs on the fused, threaded products. bench/eigen compares it with Eigen's LLT.
namespace modenet {

// Replaces a symmetric matrix by the lower triangular L with L·Lᵀ equal to it. Only the lower triangle is read.
// Returns false if the matrix is not positive definite.
bool factorCholesky(const MatrixView<double>& matrix, ThreadPool& pool);

// x ← L⁻¹·x, x ← L⁻ᵀ·x, and one after the other, which solves with the matrix.
void solveLower(const MatrixView<const double>& factor, double* x);
void solveUpper(const MatrixView<const double>& factor, double* x);
void solveCholesky(const MatrixView<const double>& factor, double* x);

}  // namespace modenet
