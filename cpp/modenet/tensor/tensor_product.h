#pragma once

#include <vector>

#include "modenet/tensor/hosvd.h"
#include "modenet/tensor/splines.h"

namespace modenet {

using Grid = std::vector<std::vector<double>>;

// core ⊠ₙ wₙ(pₙ), eq. 3 of Rövid et al.: an array that varies smoothly with several parameters.
struct TensorProduct {
  std::vector<Splines> axes;  // the weighting functions
  Tensor core;                // [rank of each axis..., values]

  // The product of the ranks.
  [[nodiscard]] Index termCount() const { return core.size() / valueCount(); }
  [[nodiscard]] Index valueCount() const { return core.shape().back(); }
  [[nodiscard]] MatrixView<const double> terms() const { return {core.data(), termCount(), valueCount()}; }

  // Writes the weight of each term at `point`: the Kronecker product of the weighting functions.
  // `weights` needs room for twice the number of terms.
  void termWeights(const double* point, double* weights) const;

  // `scratch` is as `weights` above.
  void evaluate(const double* point, double* values, double* scratch) const;
};

struct TpForm {
  TensorProduct product;
  std::vector<std::vector<double>> singularValues;
  double relativeError = 0;  // in L2, against the spline through all the samples
};

// The canonical form of the spline through `samples`, [grid sizes..., values]: the HOSVD in the L2 inner product,
// so that the weighting functions are orthonormal on their intervals. `options` gives ranks or a tolerance.
TpForm tpTransform(const Grid& grid, Tensor samples, HosvdOptions options, ThreadPool& pool);

// The same for a function that is already in tensor-product form.
TpForm tpTransform(const TensorProduct& function, HosvdOptions options, ThreadPool& pool);

// Refuses a parameter outside its knots by more than rounding, unless it is to be clamped. Returns the value to use.
double withinKnots(double value, const std::vector<double>& knots, std::string_view name, bool clamp);

// The same, in place, for points of [count][axes]. With no `names`, errors call the parameters "p[0]" and so on.
void admitPoints(const TensorProduct& product, double* points, Index count, bool clamp,
                 std::span<const std::string> names = {});

}  // namespace modenet
