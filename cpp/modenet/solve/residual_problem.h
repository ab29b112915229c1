#pragma once

#include <functional>
#include <vector>

#include "modenet/solve/least_squares.h"

namespace modenet {

// A least-squares problem that is small enough to store its Jacobian.
class ResidualProblem final : public LeastSquaresProblem {
 public:
  // Writes the residuals at θ and, unless `jacobian` is null, their derivatives as [residuals, unknowns].
  using Evaluate = std::function<void(const double* theta, double* residuals, const MatrixView<double>* jacobian)>;

  ResidualProblem(Index unknowns, Index residuals, Evaluate evaluate);

  [[nodiscard]] double rows() const override { return static_cast<double>(residuals_.size()); }
  double loss(const double* theta) override;
  const Tensor* linearize(const double* theta) override;
  void pullBack(const double* theta, double* result) override;

 private:
  [[nodiscard]] MatrixView<double> jacobian();

  Evaluate evaluate_;
  Tensor columns_;  // [J e]ᵀ
  Tensor sums_;
  std::vector<double> residuals_;
};

}  // namespace modenet
