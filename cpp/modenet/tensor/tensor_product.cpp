#include "modenet/tensor/tensor_product.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/dense.h"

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

void requireWithinKnots(double value, const std::vector<double>& knots, std::string_view name) {
  const double low = knots.front();
  const double high = knots.back();
  // A value may have been through float32 on its way here. But a narrow range must not be widened noticeably for that.
  constexpr double float32Rounding = 1.2e-7;
  constexpr double mostWidening = 1e-4;
  const double slack = std::min(float32Rounding * std::max(std::abs(low), std::abs(high)),
                                low < high ? mostWidening * (high - low) : HUGE_VAL);
  if (value >= low - slack && value <= high + slack) return;
  fail(ErrorKind::Value, {name, " is ", value, ", but it must be within the model's range, ", low, " to ", high,
                          std::isfinite(value) ? ". Pass { clamp: true } to use the nearest end." : "."});
}

}  // namespace

TensorProduct TensorProduct::assemble(Grid grid, std::vector<Tensor> functions, Tensor core) {
  const Index count = std::ssize(grid);
  if (core.order() != count + 1 || functions.size() != grid.size())
    fail(ErrorKind::Shape, {"A core has shape ", describe(core.shape()), " for ", count, " parameters."});
  requireFinite<double>(core.values(), core.shape(), "core");
  TensorProduct product{{}, std::move(core)};
  for (Index axis = 0; axis < count; ++axis) {
    if (functions[axis].shape() != Shape{std::ssize(grid[axis]), product.core.shape()[axis]})
      fail(ErrorKind::Shape, {"The weighting functions of axis ", axis, " do not match the grid and the core."});
    requireFinite<double>(functions[axis].values(), functions[axis].shape(), "functions");
    product.axes.emplace_back(std::move(grid[axis]), std::move(functions[axis]));
  }
  return product;
}

void TensorProduct::requireInRange(const OperatingPoints& points, Index count,
                                   std::span<const std::string> names) const {
  const double* value = points.values;
  if (points.shared) count = 1;
  for (Index row = 0; row < count; ++row) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis, ++value) {
      const std::vector<double>& knots = axes[axis].knots();
      if ((*value >= knots.front() && *value <= knots.back()) || (points.clamp && std::isfinite(*value))) continue;
      const std::string name = axis < names.size() ? join({"Parameter \"", names[axis], "\""})
                                                   : join({"Parameter ", axis, " (p[", axis, "])"});
      requireWithinKnots(*value, knots, count > 1 ? join({name, " in row ", row}) : name);
    }
  }
}

Tensor TensorProduct::weightingFunctions(Index axis, std::span<const double> values) const {
  for (const double value : values) requireWithinKnots(value, axes[axis].knots(), "A value");
  return axes[axis].sample(values);
}

void TensorProduct::evaluate(const OperatingPoints& points, Index count, double* values) const {
  requireInRange(points, count);
  std::vector<double> scratch(2 * termCount());
  for (Index row = 0; row < count; ++row)
    evaluate(points.of(row, std::ssize(axes)), values + row * valueCount(), scratch.data());
}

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
    orthonormalizeRows(bases.back());
    const Tensor coordinates = product(bases.back().matrix(), weighted.matrix().transposed());
    core = modeProduct(core, coordinates.matrix(), std::ssize(bases) - 1, pool);
  }
  return decompose(grid, factors, bases, std::move(core), std::move(options), pool);
}

}  // namespace modenet
