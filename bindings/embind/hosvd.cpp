#include <emscripten/bind.h>

#include "guard.h"
#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "runtime.h"
#include "tensors.h"

namespace modenet::embind {
namespace {

Index readMode(const val& mode) { return Option(mode, "mode").required("a whole number").integer().value_or(0); }

Tensor toFiniteTensor(const val& value, std::string_view name) {
  Tensor tensor = toTensor(value, name);
  if (!allFinite(tensor.data(), tensor.size())) requireFinite<double>(tensor.values(), tensor.shape(), name);
  return tensor;
}

val unfoldTensor(val x, val mode) { return fromTensor(unfold(toTensor(x, "x"), readMode(mode))); }

val foldMatrix(val matrix, val mode, val shape) {
  return fromTensor(
      fold(toTensor(matrix, "matrix"), readMode(mode), Option(shape, "shape").required("an array").integers()));
}

val multiplyMode(val x, val matrix, val mode) {
  return fromTensor(
      modeProduct(toFiniteTensor(x, "x"), toFiniteTensor(matrix, "matrix").matrix(), readMode(mode), pool()));
}

val decompose(val x, val settings, Address observed) {
  Options options(settings);
  HosvdOptions hosvdOptions = readTruncation(options);
  const Option modes = options["modes"];
  hosvdOptions.modes = modes.integers();
  hosvdOptions.iterations = options["iterations"].integer();
  hosvdOptions.observed = at<std::uint8_t>(observed);
  hosvdOptions.wholeSpectra = false;
  options.allow({"mask"});
  options.finish();
  if (modes.given() && hosvdOptions.modes.empty()) modes.refuse("at least one mode");
  const Tucker tucker = hosvd(toTensor(x, "x"), std::move(hosvdOptions), pool());
  return object({{"core", fromTensor(tucker.core)},
                 {"factors", listOf(tucker.factors, [](const Tensor& rows) { return fromTensor(rows.transposed()); })},
                 {"modes", tucker.modes},
                 {"ranks", listOf(tucker.factors, [](const Tensor& rows) { return toValue(rows.rows()); })},
                 {"singularValues", fromSpectra(tucker.singularValues)},
                 {"relativeError", tucker.relativeError},
                 {"heldOutError", tucker.heldOutError ? toValue(*tucker.heldOutError) : val::undefined()}});
}

val multiplyOut(val core, val factors, val modes) {
  Tucker tucker{.core = toFiniteTensor(core, "core"), .modes = Option(modes, "modes").integers()};
  for (std::size_t k = 0; k < tucker.modes.size(); ++k)
    tucker.factors.push_back(toFiniteTensor(factors[k], join({"factors[", k, "]"})).transposed());
  return fromTensor(reconstruct(std::move(tucker), pool()));
}

}  // namespace

EMSCRIPTEN_BINDINGS(hosvd) {
  emscripten::function("unfold", guarded<unfoldTensor>);
  emscripten::function("fold", guarded<foldMatrix>);
  emscripten::function("modeProduct", guarded<multiplyMode>);
  emscripten::function("hosvd", guarded<decompose>);
  emscripten::function("reconstruct", guarded<multiplyOut>);
}

}  // namespace modenet::embind
