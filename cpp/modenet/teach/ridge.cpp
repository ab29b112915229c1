#include "modenet/teach/ridge.h"

#include <algorithm>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/cholesky_blocks.h"
#include "modenet/linalg/gram.h"

namespace modenet {
namespace {

// A few milliseconds of work on rows of some hundred values.
constexpr Index rowsInStep = 20 * choleskyBlock;

Task factorWithRidge(Tensor& matrix, double ridge, ThreadPool& pool) {
  for (Index i = 0; i < matrix.rows(); ++i) matrix.row(i)[i] += ridge;
  bool isDefinite = false;
  co_await factorCholeskyInSteps(matrix.matrix(), isDefinite, pool);
  if (!isDefinite)
    fail(ErrorKind::Value, {"The examples' features overflow float32: some lie far outside the range of the others."});
}

// The sum of the rows of each class.
Tensor sumsByClass(const Tensor& rows, std::span<const std::int32_t> labels, Index classes) {
  Tensor sums = Tensor::zeros({classes, rows.cols()});
  for (Index i = 0; i < rows.rows(); ++i)
    addScaled(sums.row(labels[i]), sums.row(labels[i]), 1.0, rows.row(i), rows.cols());
  return sums;
}

}  // namespace

Task factorKernel(Tensor& products, double ridge, ThreadPool& pool) {
  for (double& value : products.values()) value += interceptVariance;
  return factorWithRidge(products, ridge, pool);
}

void whitenRows(const Tensor& factor, const MatrixView<double>& rows) {
  for (Index first = 0; first < rows.rows; first += choleskyBlock)
    solveLower(factor.matrix(), rows.block(first, 0, std::min(choleskyBlock, rows.rows - first), rows.cols));
}

Task fitExactly(RidgeFit& fit, Tensor products, double ridge, std::span<const std::int32_t> labels, Index classes,
                ThreadPool& pool) {
  Tensor& inverse = products;
  co_await factorKernel(products, ridge, pool);
  co_await invertFromCholesky(products.matrix(), pool);
  fit.coefficients = sumsByClass(inverse, labels, classes);
  fit.leftOut = fit.coefficients.transposed();
  for (Index i = 0; i < inverse.rows(); ++i) {
    scale(fit.leftOut.row(i), -1 / inverse.row(i)[i], classes);
    fit.leftOut.row(i)[labels[i]] += 1;
  }
}

Task fitInSpan(RidgeFit& fit, const Tensor& factor, Tensor& rows, double ridge, std::span<const std::int32_t> labels,
               Index classes, ThreadPool& pool) {
  const auto blockAt = [&](Index first) {
    return rows.matrix().block(first, 0, std::min(rowsInStep, rows.rows() - first), rows.cols());
  };
  Tensor normal = Tensor::zeros(factor.shape());
  for (Index first = 0; first < rows.rows(); first += rowsInStep) {
    addGram(normal.matrix(), Tensor::copyOf(blockAt(first).transposed()).matrix());
    co_await nextStep;
  }
  co_await factorWithRidge(normal, ridge, pool);
  fit.coefficients = sumsByClass(rows, labels, classes);
  whitenRows(normal, fit.coefficients.matrix());
  fit.leftOut = Tensor({rows.rows(), classes});
  for (Index first = 0; first < rows.rows(); first += rowsInStep) {
    const MatrixView<double> block = blockAt(first);
    whitenRows(normal, block);
    multiply(fit.leftOut.matrix().block(first, 0, block.rows, classes), block, fit.coefficients.matrix().transposed());
    for (Index i = first; i < first + block.rows; ++i) {
      const double leverage = squaredNorm(rows.row(i), rows.cols());
      fit.leftOut.row(i)[labels[i]] -= leverage;
      scale(fit.leftOut.row(i), 1 / (1 - leverage), classes);
    }
    co_await nextStep;
  }
  for (Index k = 0; k < classes; ++k) {
    solveUpper(normal.matrix(), fit.coefficients.row(k));
    solveUpper(factor.matrix(), fit.coefficients.row(k));
  }
}

}  // namespace modenet
