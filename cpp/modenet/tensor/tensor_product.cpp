#include "modenet/tensor/tensor_product.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/lq.h"

namespace modenet {
namespace {

// L, where the L2 inner product of two splines is (Lᵀ·u)·(Lᵀ·v) for their values u and v at the knots.
Tensor massFactor(const std::vector<double>& knots, ThreadPool& pool) {
  Tensor factor = Splines::cardinal(knots).innerProducts();
  if (!factorCholesky(factor.matrix(), pool))
    fail(ErrorKind::Value, {"The grid is too uneven: some of its points nearly coincide."});
  return factor;
}

// `weighted` is the function in coordinates where L2 is the plain inner product: Lᵀ times its values along each axis,
// then, unless `bases` is empty, projected on their rows.
TpForm decompose(const Grid& grid, const std::vector<Tensor>& massFactors, const std::vector<Tensor>& bases,
                 Tensor weighted, HosvdOptions options, ThreadPool& pool) {
  options.modes.clear();
  for (Index axis = 0; axis < std::ssize(grid); ++axis) options.modes.push_back(axis);
  Tucker tucker = hosvd(std::move(weighted), std::move(options), pool);
  TpForm form{{{}, std::move(tucker.core)}, std::move(tucker.singularValues), tucker.relativeError};
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    Tensor& functions = tucker.factors[axis];
    if (!bases.empty()) functions = product(functions.matrix(), bases[axis].matrix());
    for (Index row = 0; row < functions.rows(); ++row) solveUpper(massFactors[axis].matrix(), functions.row(row));
    form.product.axes.emplace_back(grid[axis], functions.transposed());
  }
  return form;
}

}  // namespace

void TensorProduct::termWeights(const double* point, double* weights) const {
  double* functions = weights + termCount();
  Index filled = 1;
  weights[0] = 1;
  for (const Splines& axis : axes) {
    const Index rank = axis.count();
    axis.evaluate(*point++, functions);
    // Backwards, so that it can be done in place.
    for (Index i = filled - 1; i >= 0; --i) {
      const double weight = weights[i];
      for (Index a = 0; a < rank; ++a) weights[i * rank + a] = weight * functions[a];
    }
    filled *= rank;
  }
}

void TensorProduct::evaluate(const double* point, double* values, double* scratch) const {
  termWeights(point, scratch);
  const MatrixView<const double> all = terms();
  multiply<double>({values, 1, all.cols}, {scratch, 1, all.rows}, all);
}

TpForm tpTransform(const Grid& grid, Tensor samples, HosvdOptions options, ThreadPool& pool) {
  std::vector<Tensor> factors;
  for (const std::vector<double>& knots : grid) {
    factors.push_back(massFactor(knots, pool));
    samples = modeProduct(samples, factors.back().matrix().transposed(), std::ssize(factors) - 1, pool);
  }
  return decompose(grid, factors, {}, std::move(samples), std::move(options), pool);
}

TpForm tpTransform(const TensorProduct& function, HosvdOptions options, ThreadPool& pool) {
  Grid grid;
  std::vector<Tensor> factors;
  std::vector<Tensor> bases;
  Tensor core = function.core;
  for (const Splines& axis : function.axes) {
    grid.push_back(axis.knots());
    factors.push_back(massFactor(axis.knots(), pool));
    const Tensor weighted = product(axis.values().matrix().transposed(), factors.back().matrix());
    bases.push_back(weighted);
    orthonormalizeRows(bases.back().matrix());
    const Tensor coordinates = product(bases.back().matrix(), weighted.matrix().transposed());
    core = modeProduct(core, coordinates.matrix(), std::ssize(bases) - 1, pool);
  }
  return decompose(grid, factors, bases, std::move(core), std::move(options), pool);
}

double withinKnots(double value, const std::vector<double>& knots, std::string_view name, bool clamp) {
  const double low = knots.front();
  const double high = knots.back();
  if (value >= low && value <= high) return value;
  // A value may have been through float32 on its way here.
  const double slack =
      std::min(1.2e-7 * std::max(std::abs(low), std::abs(high)), low < high ? 1e-4 * (high - low) : HUGE_VAL);
  if (!std::isfinite(value) || (!clamp && (value < low - slack || value > high + slack))) {
    fail(ErrorKind::Value, {name, " is ", value, ", but it must be within the model's range, ", low, " to ", high,
                            std::isfinite(value) ? ". Pass { clamp: true } to use the nearest end." : "."});
  }
  return std::clamp(value, low, high);
}

void admitPoints(const TensorProduct& product, double* points, Index count, bool clamp,
                 std::span<const std::string> names) {
  for (Index row = 0; row < count; ++row) {
    for (std::size_t axis = 0; axis < product.axes.size(); ++axis, ++points) {
      const std::vector<double>& knots = product.axes[axis].knots();
      if (*points >= knots.front() && *points <= knots.back()) continue;
      const std::string name = axis < names.size() ? join({"Parameter \"", names[axis], "\""})
                                                   : join({"Parameter ", axis, " (p[", axis, "])"});
      *points = withinKnots(*points, knots, count > 1 ? join({name, " in row ", row}) : name, clamp);
    }
  }
}

}  // namespace modenet
