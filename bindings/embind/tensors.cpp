#include "tensors.h"

#include "modenet/core/error.h"

namespace modenet::embind {
namespace {

void fill(std::span<double> values, const val& typedArray) {
  val(emscripten::typed_memory_view(values.size(), values.data())).call<void>("set", typedArray);
}

}  // namespace

Tensor toTensor(const val& tensor, std::string_view name) {
  Tensor result(Option(tensor["shape"], std::string(name)).integers(), name);
  fill(result.values(), tensor["data"]);
  return result;
}

std::vector<double> toNumbers(const val& typedArray) {
  std::vector<double> numbers(typedArray["length"].as<int>());
  fill(numbers, typedArray);
  return numbers;
}

Grid toGrid(const val& axes, const char* name) {
  Grid grid;
  for (const Option& axis : Option(axes, name).items())
    requireKnots(grid.emplace_back(toNumbers(axis.value())), axis.name());
  return grid;
}

val fromTensor(const Tensor& tensor) { return object({{"shape", tensor.shape()}, {"data", copyOf(tensor.values())}}); }

val fromSpectra(const std::vector<std::vector<double>>& spectra) { return listOf(spectra, copyOf); }

HosvdOptions readTruncation(Options& options) {
  const Option ranks = options["ranks"];
  return {.ranks = ranks.isNumber() ? Shape{ranks.integer().value_or(0)} : ranks.integers(),
          .tolerance = options["tolerance"].number()};
}

val fromProduct(const TensorProduct& product) {
  return object({{"grid", listOf(product.axes, [](const Splines& axis) { return copyOf(axis.knots()); })},
                 {"functions", listOf(product.axes, [](const Splines& axis) { return fromTensor(axis.values()); })},
                 {"core", fromTensor(product.core)}});
}

TensorProduct toProduct(const val& data) {
  TensorProduct product{{}, toTensor(data["core"], "core")};
  Grid grid = toGrid(data["grid"], "grid");
  const Index axes = std::ssize(grid);
  if (product.core.order() != axes + 1)
    fail(ErrorKind::Shape, {"A core has shape ", describe(product.core.shape()), " for ", axes, " parameters."});
  requireFinite<double>(product.core.values(), product.core.shape(), "core");
  for (Index axis = 0; axis < axes; ++axis) {
    std::vector<double>& knots = grid[axis];
    Tensor functions = toTensor(data["functions"][axis], "functions");
    if (functions.shape() != Shape{std::ssize(knots), product.core.shape()[axis]}) {
      fail(ErrorKind::Shape, {"The weighting functions of axis ", axis, " do not match the grid and the core."});
    }
    requireFinite<double>(functions.values(), functions.shape(), "functions");
    product.axes.emplace_back(std::move(knots), std::move(functions));
  }
  return product;
}

val sampleAxis(const TensorProduct& product, const val& axis, const val& values) {
  const Splines& functions = product.axes[Option(axis, "axis").index(std::ssize(product.axes))];
  if (values.isUndefined()) return fromTensor(functions.values());
  std::vector<double> points = toNumbers(values);
  for (double& point : points) point = withinKnots(point, functions.knots(), "A value", false);
  return fromTensor(functions.sample(points));
}

}  // namespace modenet::embind
