#pragma once

#include "modenet/linalg/tensor.h"

namespace modenet {

// A function to minimise, ‖e(θ)‖² / rows + penalty(θ), for residuals e of any kind. The solver sees it through its
// normal equations, so a problem with structure never has to store its Jacobian, J = ∂e/∂θ. ResidualProblem is the
// plain case.
class LeastSquaresProblem {
 public:
  // Where the solver stands, when it is about to take a step.
  struct State {
    const double* theta;
    double loss;
    double damping;
    Index iteration;
  };

  LeastSquaresProblem() = default;
  LeastSquaresProblem(const LeastSquaresProblem&) = delete;
  LeastSquaresProblem& operator=(const LeastSquaresProblem&) = delete;
  virtual ~LeastSquaresProblem() = default;

  [[nodiscard]] virtual double rows() const = 0;

  // ‖e(θ)‖² / rows
  virtual double loss(const double* theta) = 0;

  // The lower triangle of [J e]ᵀ·[J e] at θ, which must last until the next call. A large problem may do only part of
  // the work and return null; it is then called again with the same θ.
  virtual const Tensor* linearize(const double* theta) = 0;

  // Adds half the penalty's gradient to `slope`. Adds half its Hessian, and the damping times a metric for the length
  // of a step, to the lower triangle of `system`. The penalty may change with the state, but only in this call.
  virtual void regularize(const State& state, double* /*slope*/, const MatrixView<double>& system) {
    for (Index i = 0; i < system.rows; ++i) system(i, i) += state.damping;
  }
  [[nodiscard]] virtual double penalty(const double* /*theta*/) const { return 0; }

  // Writes Jᵀ·e, with the J of the last `linearize`, which was at this θ, and the e of the last `loss`.
  // The solver calls it only to correct a step.
  virtual void pullBack(const double* theta, double* result) = 0;
};

}  // namespace modenet
