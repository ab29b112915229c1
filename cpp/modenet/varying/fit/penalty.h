#pragma once

#include <vector>

#include "modenet/varying/fit/unknowns.h"

namespace modenet {

// The size and roughness of the weights as functions of the parameters, each of which is scaled to [0, 1]:
// size·∫‖W‖² + roughness·Σₖ ∫(‖∂W/∂pₖ‖² + a little of ‖∂²W/∂pₖ²‖²). Many sets of weights fit the data at the grid's
// points; this picks those that are right between them too. It does not depend on how W is split into core and factors.
class Penalty {
 public:
  struct Strength {
    double size = 0;
    double roughness = 0;
  };

  explicit Penalty(const Unknowns& unknowns);

  [[nodiscard]] double value(const double* theta, Strength strength) const;

  // The penalty is a quadratic form in a core, or in one axis's functions, while the rest stay. Adds the product of
  // those forms with θ, which is half the gradient, to `slope`; and their lower triangles to `hessian`. Either may be
  // null.
  void addForms(const double* theta, Strength strength, double* slope, const MatrixView<double>* hessian) const;

 private:
  struct Layer;
  [[nodiscard]] const Tensor& metric(Index axis, Index term) const {
    return term == axis ? roughness_[axis] : mass_[axis];
  }

  const Unknowns* unknowns_;
  std::vector<Tensor> mass_;  // of the cardinal splines of each axis
  std::vector<Tensor> roughness_;
};

}  // namespace modenet
