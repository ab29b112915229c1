#include "modenet/solve/residual_problem.h"

#include <algorithm>
#include <utility>

#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/gram.h"

namespace modenet {

ResidualProblem::ResidualProblem(Index unknowns, Index residuals, Evaluate evaluate)
    : evaluate_(std::move(evaluate)),
      columns_(Tensor::zeros({unknowns + 1, residuals})),
      sums_({unknowns + 1, unknowns + 1}),
      residuals_(residuals) {}

MatrixView<double> ResidualProblem::jacobian() {
  return columns_.matrix().block(0, 0, columns_.rows() - 1, columns_.cols()).transposed();
}

double ResidualProblem::loss(const double* theta) {
  evaluate_(theta, residuals_.data(), nullptr);
  return squaredNorm(residuals_.data(), std::ssize(residuals_)) / rows();
}

const Tensor* ResidualProblem::linearize(const double* theta) {
  const MatrixView<double> derivatives = jacobian();
  evaluate_(theta, columns_.row(derivatives.cols), &derivatives);
  std::ranges::fill(sums_.values(), 0.0);
  addGram(sums_.matrix(), columns_.matrix());
  return &sums_;
}

void ResidualProblem::pullBack(const double* /*theta*/, double* result) {
  const MatrixView<double> derivatives = jacobian();
  multiply<double>({result, 1, derivatives.cols}, {residuals_.data(), 1, derivatives.rows}, derivatives);
}

}  // namespace modenet
