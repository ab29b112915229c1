#include "varying_model.h"

#include <emscripten/bind.h>

#include "guard.h"
#include "modenet/varying/joining.h"
#include "network_options.h"
#include "runtime.h"
#include "tensors.h"
#include "varying_data.h"
#include "varying_options.h"

namespace modenet::embind {
namespace {

template <typename Kind>
std::unique_ptr<BoundModel> bound(Kind model) {
  return std::make_unique<BoundModel>(BoundModel{std::move(model)});
}

// `local` gives the structure and the scaling.
std::unique_ptr<BoundModel> assemble(MatrixNet& local, val layers, val names, val dynamics) {
  auto model = std::make_shared<Model>(local.architecture().spec(), std::nullopt);
  model->adoptScaling(local.model());
  std::vector<TensorProduct> products;
  for (const Option& layer : Option(layers, "layers").items()) products.push_back(toProduct(layer.value()));
  const Index axes = products.empty() ? 0 : std::ssize(products[0].axes);
  VaryingModel network(model, std::move(products), pool(), readNames(Option(names, "names"), axes));
  return dynamics.isUndefined() ? bound(std::move(network)) : bound(withDynamics(std::move(network), dynamics));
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
  const Grid axes = toGrid(grid, "grid");
  return bound(joinLocalModels(axes, models, reduction, aligns, pool(), readNames(names, std::ssize(axes))));
}

val describeModel(BoundModel& self) {
  const VaryingModel& model = self.network();
  return object(
      {{"local", toOptions(model.local()->architecture.spec(), {})},
       {"layers", listOf(model.layers(), fromProduct)},
       {"names", model.names().empty()
                     ? val::undefined()
                     : listOf(model.names(), [](const std::string& name) { return toValue(std::string_view(name)); })},
       {"dynamics", self.dynamic() != nullptr ? dynamicsOf(*self.dynamic()) : val::undefined()}});
}

val singularValues(BoundModel& self) {
  return listOf(self.network().canonicalForms(), [](const TpForm& form) { return fromSpectra(form.singularValues); });
}

// `error` receives the relative L2 error of the weights.
std::unique_ptr<BoundModel> truncate(BoundModel& self, val settings, Address error) {
  Options options(settings);
  const Reduction reduction = readReduction(options);
  VaryingOptions refinement;
  readRefinement(options, refinement);
  options.allow({"data"});
  options.finish();
  auto [network, weightError] = self.network().truncated(reduction);
  *at<double>(error) = weightError;
  const DynamicModel* dynamic = self.dynamic();
  return dynamic == nullptr ? bound(std::move(network))
                            : bound(DynamicModel(std::move(network), dynamic->lags(), dynamic->rest()));
}

void predictRows(BoundModel& self, int count, Address points, bool shared, bool clamp, Address inputs,
                 Address outputs) {
  self.network().predict({at<double>(points), shared, clamp}, at<double>(inputs), count, at<double>(outputs));
}

void simulate(BoundModel& self, int steps, Address points, bool shared, bool clamp, Address inputs, int known,
              Address outputs) {
  if (DynamicModel* model = self.dynamic())
    model->simulate({steps, {at<double>(points), shared, clamp}, at<double>(inputs)}, known, at<double>(outputs));
}

// A static model's rows come as one record.
val evaluateOn(BoundModel& self, val data, bool clamp) {
  const std::vector<Record> records = recordsIn(data, clamp);
  const Record& rows = records[0];
  const Errors errors = self.dynamic() != nullptr
                            ? self.dynamic()->evaluate(records)
                            : evaluate(self.network(), rows.points, rows.inputs, rows.outputs, rows.steps);
  val result = object({{"rmse", errors.rmse}, {"relativeError", errors.relativeError}, {"maxError", errors.maxError}});
  if (errors.accuracy) result.set("accuracy", *errors.accuracy);
  return result;
}

void freezeInto(BoundModel& self, MatrixNet& net, Address point, bool clamp) {
  self.network().freezeInto(net.model(), {at<double>(point), true, clamp});
}

val weightingFunctions(BoundModel& self, val layer, val axis, val values) {
  const std::vector<TensorProduct>& layers = self.network().layers();
  return sampleAxis(layers[Option(layer, "layer").index(std::ssize(layers))], axis, values);
}

}  // namespace

EMSCRIPTEN_BINDINGS(varyingModel) {
  emscripten::class_<BoundModel>("VaryingModel")
      .function("describe", guarded<describeModel>)
      .function("singularValues", guarded<singularValues>)
      .function("truncate", guarded<truncate>)
      .function("predict", guarded<predictRows>)
      .function("simulate", guarded<simulate>)
      .function("evaluate", guarded<evaluateOn>)
      .function("freezeInto", guarded<freezeInto>)
      .function("weightingFunctions", guarded<weightingFunctions>);
  emscripten::function("assembleVaryingModel", guarded<assemble>);
  emscripten::function("joinLocalModels", guarded<joinNets>);
}

}  // namespace modenet::embind
