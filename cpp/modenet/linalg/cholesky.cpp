#include "modenet/linalg/cholesky.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "modenet/kernels/copy.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"

namespace modenet {
namespace {

// A multiple of every tile of the product kernel, and small enough for a block to lie on the stack.
constexpr Index blockSize = 24;

bool factorSmall(const MatrixView<double>& a) {
  for (Index row = 0; row < a.rows; ++row) {
    solveLower(a.block(0, 0, row, row), &a(row, 0));
    const double pivot = a(row, row) - dot(&a(row, 0), &a(row, 0), row);
    if (!(pivot > 0)) return false;
    a(row, row) = std::sqrt(pivot);
  }
  return true;
}

}  // namespace

// Left-looking, a block of columns at a time: every product is then of long contiguous rows.
bool factorCholesky(const MatrixView<double>& matrix, ThreadPool& pool) {
  using Block = std::array<double, blockSize * blockSize>;
  for (Index first = 0; first < matrix.rows; first += blockSize) {
    const Index width = std::min(blockSize, matrix.rows - first);
    // Writes rows [row, row + height) of this block of columns, less what the earlier columns account for.
    const auto remainder = [&](Index row, Index height, Block& storage) {
      const MatrixView<double> rest{storage.data(), height, width};
      copyMatrix(rest, matrix.block(row, first, height, width));
      if (first == 0) return rest;
      scale(rest.data, -1.0, height * width);
      multiply(rest, matrix.block(row, 0, height, first), matrix.block(first, 0, width, first).transposed(),
               Write::Add);
      scale(rest.data, -1.0, height * width);
      return rest;
    };
    Block storage;
    const MatrixView<double> diagonal = remainder(first, width, storage);
    if (!factorSmall(diagonal)) return false;
    copyMatrix(matrix.block(first, first, width, width), diagonal);

    const Index below = matrix.rows - first - width;
    if (below == 0) break;
    Block inverse{};  // of the diagonal block's transpose
    for (Index i = 0; i < width; ++i) {
      inverse[i * width + i] = 1;
      solveLower(diagonal.block(i, i, width - i, width - i), &inverse[i * width + i]);
    }
    pool.forEachOfCost(divideRoundingUp(below, blockSize),
                       static_cast<double>(below * width) * static_cast<double>(first + width), [&](Index task, int) {
                         const Index row = first + width + task * blockSize;
                         const Index height = std::min(blockSize, matrix.rows - row);
                         Block own;
                         multiply(matrix.block(row, first, height, width), remainder(row, height, own),
                                  {inverse.data(), width, width});
                       });
  }
  for (Index row = 0; row + 1 < matrix.rows; ++row) std::fill_n(&matrix(row, row + 1), matrix.cols - row - 1, 0.0);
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
