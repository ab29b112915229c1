#include "modenet/linalg/cholesky.h"

#include "modenet/kernels/elementwise.h"
#include "modenet/linalg/cholesky_blocks.h"

namespace modenet {

bool factorCholesky(const MatrixView<double>& matrix, ThreadPool& pool) {
  for (Index first = 0; first < matrix.rows; first += choleskyBlock) {
    if (!factorColumns(matrix, first, pool)) return false;
  }
  return true;
}

void solveLower(const MatrixView<const double>& factor, double* x) {
  for (Index i = 0; i < factor.rows; ++i) x[i] = (x[i] - dot<double>(&factor(i, 0), x, i)) / factor(i, i);
}

void solveUpper(const MatrixView<const double>& factor, double* x) {
  for (Index i = factor.rows - 1; i >= 0; --i) {
    x[i] /= factor(i, i);
    addScaled<double>(x, x, -x[i], &factor(i, 0), i);
  }
}

void solveCholesky(const MatrixView<const double>& factor, double* x) {
  solveLower(factor, x);
  solveUpper(factor, x);
}

}  // namespace modenet
