#include "varying_model.h"

#include <emscripten/bind.h>

#include <algorithm>

#include "guard.h"
#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/varying/joining.h"
#include "modenet/varying/stacking.h"
#include "network_options.h"
#include "runtime.h"
#include "tensors.h"
#include "varying_options.h"

namespace modenet::embind {
namespace {

// `local` gives the structure and the scaling.
std::unique_ptr<BoundModel> assemble(MatrixNet& local, val layers, val names, val dynamics) {
  auto model = std::make_shared<Model>(local.architecture().spec(), 1);
  model->adoptScaling(local.model());
  std::vector<TensorProduct> products;
  for (const Option& layer : Option(layers, "layers").items()) products.push_back(toProduct(layer.value()));
  auto bound = std::make_unique<BoundModel>(BoundModel{{model, std::move(products), pool()}});
  bound->model.names = readNames(Option(names, "names"), bound->model.axisCount());
  if (dynamics.isUndefined()) return bound;
  const Dynamics& lags = bound->dynamics.emplace(toDynamics(dynamics));
  if (lags.regressors() != model->architecture.input().size() || lags.outputs != model->architecture.output().size()) {
    fail(ErrorKind::Shape, {"The lags do not match the local network."});
  }
  return bound;
}

std::unique_ptr<BoundModel> joinNets(val grid, val nets, val settings) {
  Options options(settings);
  const Reduction reduction = readReduction(options);
  const bool aligns = options["align"].flag().value_or(true);
  const Option names = options["names"];
  options.finish();
  std::vector<const Model*> models;
  for (const Option& net : Option(nets, "nets").items())
    models.push_back(&net.value().as<MatrixNet*>(emscripten::allow_raw_pointers())->model());
  auto bound = std::make_unique<BoundModel>(
      BoundModel{joinLocalModels(toGrid(grid, "grid"), models, reduction, aligns, pool())});
  bound->model.names = readNames(names, bound->model.axisCount());
  return bound;
}

val describeModel(BoundModel& bound) {
  const VaryingModel& model = bound.model;
  return object(
      {{"local", toOptions(model.local()->architecture.spec(), {})},
       {"layers", listOf(model.layers(), fromProduct)},
       {"names", model.names.empty()
                     ? val::undefined()
                     : listOf(model.names, [](const std::string& name) { return toValue(std::string_view(name)); })},
       {"dynamics", bound.dynamics ? fromDynamics(*bound.dynamics) : val::undefined()}});
}

val singularValues(BoundModel& bound) {
  // The spectra of a decomposition that drops nothing.
  Reduction same;
  for (const TensorProduct& layer : bound.model.layers())
    same.ranks.emplace_back(layer.core.shape().begin(), layer.core.shape().end() - 1);
  return listOf(bound.model.decomposed(same), [](const TpForm& form) { return fromSpectra(form.singularValues); });
}

// `error` receives the relative L2 error of the weights.
std::unique_ptr<BoundModel> truncate(BoundModel& bound, val settings, Address error) {
  Options options(settings);
  const Reduction reduction = readReduction(options);
  VaryingOptions refinement;
  readRefinement(options, refinement);
  options.allow({"data"});
  options.finish();
  std::vector<TpForm> forms = bound.model.decomposed(reduction);
  double lost = 0;
  double total = 0;
  for (const TpForm& form : forms) {
    const double squares = squaredNorm(form.singularValues[0].data(), std::ssize(form.singularValues[0]));
    lost += squares * form.relativeError * form.relativeError;
    total += squares;
  }
  *at<double>(error) = total > 0 ? std::sqrt(lost / total) : 0;
  auto reduced = std::make_unique<BoundModel>(
      BoundModel{{bound.model.local(), productsOf(std::move(forms)), pool()}, bound.dynamics});
  reduced->model.names = bound.model.names;
  return reduced;
}

void predict(BoundModel& bound, int count, Address points, bool shared, bool clamp, Address inputs, Address outputs) {
  VaryingModel& model = bound.model;
  const Architecture& architecture = model.local()->architecture;
  model.admit(at<double>(points), shared ? 1 : count, clamp);
  const std::span<const double> values(at<double>(inputs), count * architecture.input().size());
  if (!allFinite(values.data(), std::ssize(values)))
    requireFinite(values, Shape{count, architecture.input().size()}, "inputs");
  if (count > 0)
    model.predict(at<double>(points), shared ? 0 : model.axisCount(), values.data(), count, at<double>(outputs));
}

void runFree(BoundModel& bound, int steps, Address points, bool shared, bool clamp, Address inputs, int known,
             Address outputs) {
  if (!bound.dynamics) return;
  bound.model.admit(at<double>(points), shared ? 1 : steps, clamp);
  simulate(bound.model, *bound.dynamics, {steps, at<double>(points), !shared, at<double>(inputs)}, known,
           at<double>(outputs));
}

// `net` has the local structure.
void freezeInto(BoundModel& bound, MatrixNet& net, Address point, bool clamp) {
  bound.model.admit(at<double>(point), 1, clamp);
  std::ranges::transform(bound.model.weightsAt(at<double>(point)), net.model().weights.begin(),
                         [](double weight) { return static_cast<float>(weight); });
  net.model().adoptScaling(*bound.model.local());
}

val weightingFunctions(BoundModel& bound, val layer, val axis, val values) {
  const std::vector<TensorProduct>& layers = bound.model.layers();
  return sampleAxis(layers[Option(layer, "layer").index(std::ssize(layers))], axis, values);
}

}  // namespace

EMSCRIPTEN_BINDINGS(varyingModel) {
  emscripten::class_<BoundModel>("VaryingModel")
      .function("describe", guarded<describeModel>)
      .function("singularValues", guarded<singularValues>)
      .function("truncate", guarded<truncate>)
      .function("predict", guarded<predict>)
      .function("simulate", guarded<runFree>)
      .function("freezeInto", guarded<freezeInto>)
      .function("weightingFunctions", guarded<weightingFunctions>);
  emscripten::function("assembleVaryingModel", guarded<assemble>);
  emscripten::function("joinLocalModels", guarded<joinNets>);
}

}  // namespace modenet::embind
