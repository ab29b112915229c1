#include "tensors.h"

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
  Grid grid = toGrid(data["grid"], "grid");
  std::vector<Tensor> functions;
  for (const Option& axis : Option(data["functions"], "functions").items())
    functions.push_back(toTensor(axis.value(), "functions"));
  return TensorProduct::assemble(std::move(grid), std::move(functions), toTensor(data["core"], "core"));
}

val sampleAxis(const TensorProduct& product, const val& axis, const val& values) {
  const Index index = Option(axis, "axis").index(std::ssize(product.axes));
  return fromTensor(values.isUndefined() ? product.axes[index].values()
                                         : product.weightingFunctions(index, toNumbers(values)));
}

}  // namespace modenet::embind
