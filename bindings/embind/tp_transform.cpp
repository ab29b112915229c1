#include <emscripten/bind.h>

#include <array>

#include "guard.h"
#include "modenet/core/error.h"
#include "modenet/tensor/hull.h"
#include "runtime.h"
#include "tensors.h"

namespace modenet::embind {
namespace {

constexpr std::array hullNames{"snnn", "cno"};

struct TpOptions {
  HosvdOptions truncation;
  std::optional<Hull> hull;
};

TpOptions readTpOptions(const val& object) {
  Options options(object);
  TpOptions result{readTruncation(options), options["hull"].choice<Hull>(hullNames)};
  options.allow({"ranges", "points"});
  options.finish();
  if (result.truncation.ranks.empty() && !result.truncation.tolerance) result.truncation.tolerance = samplingTolerance;
  return result;
}

// Sampling may be slow, so what can be refused is refused before it.
void checkTp(val points, val options) {
  readTpOptions(options);
  Shape sizes;
  for (const std::vector<double>& knots : toGrid(points, "points")) sizes.push_back(std::ssize(knots));
  checkedSize(sizes, sizeof(double), "The grid");
}

val transform(val points, val samples, val settings) {
  TpOptions options = readTpOptions(settings);
  const TpForm form =
      tpTransform(toGrid(points, "points"), toTensor(samples, "The grid"), std::move(options.truncation), pool());
  return object(
      {{"product", fromProduct(options.hull ? convexForm(form.product, *options.hull, pool()) : form.product)},
       {"singularValues", fromSpectra(form.singularValues)}});
}

std::unique_ptr<TensorProduct> createProduct(val data) { return std::make_unique<TensorProduct>(toProduct(data)); }

void evaluateProduct(TensorProduct& product, int count, Address points, bool clamp, Address values) {
  product.evaluate({.values = at<double>(points), .clamp = clamp}, count, at<double>(values));
}

val sampleProduct(TensorProduct& product, val axis, val values) { return sampleAxis(product, axis, values); }

}  // namespace

EMSCRIPTEN_BINDINGS(tpTransform) {
  emscripten::class_<TensorProduct>("TensorProduct")
      .function("evaluate", guarded<evaluateProduct>)
      .function("weightingFunctions", guarded<sampleProduct>);
  emscripten::function("createTensorProduct", guarded<createProduct>);
  emscripten::function("checkTp", guarded<checkTp>);
  emscripten::function("tpTransform", guarded<transform>);
}

}  // namespace modenet::embind
