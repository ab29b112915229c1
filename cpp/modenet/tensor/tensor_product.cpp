#include "modenet/tensor/tensor_product.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/core/set_up.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/dense.h"

namespace modenet {
namespace {

// L, where the L2 inner product of two splines is (Lᵀ·u)·(Lᵀ·v) for their values u and v at the knots.
MODENET_SET_UP Tensor massFactor(const std::vector<double>& knots, ThreadPool& pool) {
  Tensor factor = Splines::cardinal(knots).innerProducts();
  if (!factorCholesky(factor.matrix(), pool))
    fail(ErrorKind::Value, {"The grid is too uneven: some of its points nearly coincide."});
  return factor;
}

// `weighted` is the function in coordinates where L2 is the plain inner product: Lᵀ times its values along each axis,
// then, unless `bases` is empty, projected on their rows.
MODENET_SET_UP TpForm decompose(const Grid& grid, const std::vector<Tensor>& massFactors,
                                const std::vector<Tensor>& bases, Tensor weighted, HosvdOptions options,
                                ThreadPool& pool) {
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
  const double slack = roundingSlack(knots.front(), knots.back());
  if (!(value >= knots.front() - slack && value <= knots.back() + slack))
    refuseOutOfRange(name, value, knots.front(), knots.back());
}

}  // namespace

double roundingSlack(double low, double high) {
  constexpr double float32Rounding = 1.2e-7;
  // A narrow range must not be widened noticeably.
  constexpr double mostWidening = 1e-4;
  return std::min(float32Rounding * std::max(std::abs(low), std::abs(high)),
                  low < high ? mostWidening * (high - low) : HUGE_VAL);
}

MODENET_SET_UP void refuseOutOfRange(std::string_view name, double value, double low, double high) {
  fail(ErrorKind::Value, {name, " is ", value, ", but it must be within the model's range, ", low, " to ", high,
                          std::isfinite(value) ? ". Pass { clamp: true } to use the nearest end." : "."});
}

MODENET_SET_UP std::string nameOfParameter(Index axis, std::span<const std::string> names) {
  return axis < std::ssize(names) ? join({"Parameter \"", names[axis], "\""})
                                  : join({"Parameter ", axis, " (p[", axis, "])"});
}

MODENET_SET_UP TensorProduct TensorProduct::assemble(Grid grid, std::vector<Tensor> functions, Tensor core) {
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

Tensor TensorProduct::weightingFunctions(Index axis, std::span<const double> values) const {
  for (const double value : values) requireWithinKnots(value, axes[axis].knots(), "A value");
  return axes[axis].sample(values);
}

void TensorProduct::evaluate(const OperatingPoints& points, Index count, double* values) const {
  std::vector<double> scratch(2 * termCount());
  std::vector<double> point(axes.size());
  for (Index row = 0; row < count; ++row) {
    for (Index axis = 0; axis < std::ssize(axes); ++axis) {
      const double value = points.of(row, std::ssize(axes))[axis];
      const std::vector<double>& knots = axes[axis].knots();
      point[axis] = std::clamp(value, knots.front(), knots.back());
      if (point[axis] == value || (points.clamp && std::isfinite(value))) continue;
      const std::string name = nameOfParameter(axis);
      requireWithinKnots(value, knots, count > 1 ? join({name, " in row ", row}) : name);
    }
    evaluate(point.data(), values + row * valueCount(), scratch.data());
  }
}

void TensorProduct::termWeights(const double* point, double* weights, Index along) const {
  double* functions = weights + termCount();
  Index filled = 1;
  weights[0] = 1;
  for (const Splines& axis : axes) {
    const Index rank = axis.count();
    axis.evaluate(*point++, functions, along-- == 0 ? 1 : 0);
    // Backwards, so that it can be done in place.
    for (Index i = filled - 1; i >= 0; --i) {
      const double weight = weights[i];
      for (Index a = 0; a < rank; ++a) weights[i * rank + a] = weight * functions[a];
    }
    filled *= rank;
  }
}

void TensorProduct::evaluate(const double* point, double* values, double* scratch, Index along) const {
  termWeights(point, scratch, along);
  const MatrixView<const double> all = terms();
  multiply<double>({values, 1, all.cols}, {scratch, 1, all.rows}, all);
}

MODENET_SET_UP TpForm tpTransform(const Grid& grid, Tensor samples, HosvdOptions options, ThreadPool& pool) {
  std::vector<Tensor> factors;
  for (const std::vector<double>& knots : grid) {
    factors.push_back(massFactor(knots, pool));
    samples = modeProduct(samples, factors.back().matrix().transposed(), std::ssize(factors) - 1, pool);
  }
  return decompose(grid, factors, {}, std::move(samples), std::move(options), pool);
}

MODENET_SET_UP TpForm tpTransform(const TensorProduct& function, HosvdOptions options, ThreadPool& pool) {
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
