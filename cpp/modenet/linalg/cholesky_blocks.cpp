#include "modenet/linalg/cholesky_blocks.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "modenet/kernels/copy.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/gram.h"

namespace modenet {
namespace {

bool factorSmall(const MatrixView<double>& a) {
  for (Index row = 0; row < a.rows; ++row) {
    solveLower(a.block(0, 0, row, row), &a(row, 0));
    const double pivot = a(row, row) - dot(&a(row, 0), &a(row, 0), row);
    if (!(pivot > 0)) return false;
    a(row, row) = std::sqrt(pivot);
  }
  return true;
}

using Block = std::array<double, choleskyBlock * choleskyBlock>;

// A step of a task does about so many rows or columns of blocks, which for 2,000 rows are some tens of milliseconds.
constexpr Index blocksPerStep = 4;

// Writes c − a·bᵀ into the storage.
MatrixView<double> remainderOf(const MatrixView<const double>& c, const MatrixView<const double>& a,
                               const MatrixView<const double>& b, Block& storage) {
  const MatrixView<double> rest{storage.data(), c.rows, c.cols};
  copyMatrix(rest, c);
  if (a.cols == 0) return rest;
  scale(rest.data, -1.0, c.rows * c.cols);
  multiply(rest, a, b.transposed(), Write::Add);
  scale(rest.data, -1.0, c.rows * c.cols);
  return rest;
}

}  // namespace

// Left-looking, a block of columns at a time: every product is then of long contiguous rows.
bool factorColumns(const MatrixView<double>& matrix, Index first, ThreadPool& pool) {
  const Index width = std::min(choleskyBlock, matrix.rows - first);
  // Rows [row, row + height) of this block of columns, less what the earlier columns account for.
  const auto remainder = [&](Index row, Index height, Block& storage) {
    return remainderOf(matrix.block(row, first, height, width), matrix.block(row, 0, height, first),
                       matrix.block(first, 0, width, first), storage);
  };
  Block storage;
  const MatrixView<double> diagonal = remainder(first, width, storage);
  if (!factorSmall(diagonal)) return false;
  copyMatrix(matrix.block(first, first, width, width), diagonal);
  for (Index row = first; row < first + width; ++row) std::fill_n(&matrix(row, row) + 1, matrix.cols - row - 1, 0.0);

  const Index below = matrix.rows - first - width;
  if (below == 0) return true;
  Block inverse{};  // of the diagonal block's transpose
  for (Index i = 0; i < width; ++i) {
    inverse[i * width + i] = 1;
    solveLower(diagonal.block(i, i, width - i, width - i), &inverse[i * width + i]);
  }
  pool.forEachOfCost(divideRoundingUp(below, choleskyBlock),
                     static_cast<double>(below * width) * static_cast<double>(first + width), [&](Index task, int) {
                       const Index row = first + width + task * choleskyBlock;
                       const Index height = std::min(choleskyBlock, matrix.rows - row);
                       Block own;
                       multiply(matrix.block(row, first, height, width), remainder(row, height, own),
                                {inverse.data(), width, width});
                     });
  return true;
}

Task factorCholeskyInSteps(MatrixView<double> matrix, bool& isDefinite, ThreadPool& pool) {
  isDefinite = true;
  for (Index first = 0; isDefinite && first < matrix.rows; first += choleskyBlock) {
    isDefinite = factorColumns(matrix, first, pool);
    co_await nextStep;
  }
}

void solveLower(const MatrixView<const double>& factor, const MatrixView<double>& rows) {
  for (Index first = 0; first < factor.rows; first += choleskyBlock) {
    const Index width = std::min(choleskyBlock, factor.rows - first);
    const MatrixView<double> unknowns = rows.block(0, first, rows.rows, width);
    Block storage;
    copyMatrix(unknowns, remainderOf(unknowns, rows.block(0, 0, rows.rows, first), factor.block(first, 0, width, first),
                                     storage));
    for (Index row = 0; row < rows.rows; ++row) solveLower(factor.block(first, first, width, width), &unknowns(row, 0));
  }
}

// First U = L⁻ᵀ, then U·Uᵀ, each a block of rows at a time. A row of U is zero before its diagonal.
Task invertFromCholesky(MatrixView<double> factor, ThreadPool& pool) {
  const Index size = factor.rows;
  Tensor upper = Tensor::identity(size);
  const Index blocks = divideRoundingUp(size, choleskyBlock);
  const Index stride = std::max<Index>(blocksPerStep, pool.threads());
  for (const bool solves : {true, false}) {
    for (Index done = 0; done < blocks; done += stride) {
      pool.forEachOfCost(std::min(stride, blocks - done), static_cast<double>(size * size) * choleskyBlock,
                         [&](Index task, int) {
                           const Index first = (done + task) * choleskyBlock;
                           const Index rest = size - first;
                           const Index height = std::min(choleskyBlock, rest);
                           const MatrixView<double> rows = upper.matrix().block(first, first, height, rest);
                           if (solves) return solveLower(factor.block(first, first, rest, rest), rows);
                           multiply(factor.block(first, 0, height, first + height), rows,
                                    upper.matrix().block(0, first, first + height, rest).transposed());
                         });
      co_await nextStep;
    }
  }
  mirrorLowerTriangle(factor);
}

}  // namespace modenet
