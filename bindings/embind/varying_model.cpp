#include "varying_model.h"

#include <emscripten/bind.h>

#include "dynamics.h"
#include "guard.h"
#include "modenet/varying/fit/mending.h"
#include "modenet/varying/joining.h"
#include "modenet/varying/sensitivity.h"
#include "network_options.h"
#include "runtime.h"
#include "tensors.h"
#include "varying_columns.h"
#include "varying_data.h"
#include "varying_options.h"

namespace modenet::embind {
namespace {

template <typename Kind>
std::unique_ptr<BoundModel> bound(Kind model) {
  return std::make_unique<BoundModel>(BoundModel{std::move(model)});
}

// `local` gives the structure and the scaling.
std::unique_ptr<BoundModel> assemble(MatrixNet& local, val layers, val columns, val uncertainty, val dynamics,
                                     val prior) {
  auto model = std::make_shared<Model>(local.architecture().spec(), std::nullopt);
  model->adoptScaling(local.model());
  std::vector<TensorProduct> products;
  for (const Option& layer : Option(layers, "layers").items()) products.push_back(toProduct(layer.value()));
  const Index axes = products.empty() ? 0 : std::ssize(products[0].axes);
  Layout layout = Layout::of(axes, model->architecture);
  // A dynamic model's names are those of the system's columns, and not of its network's.
  if (!dynamics.isUndefined()) {
    Options system(Option(dynamics, "dynamics"));
    layout.inputs = system["inputs"].integer().value_or(0);
    layout.outputs = system["outputs"].integer().value_or(0);
  }
  VaryingModel network(model, std::move(products), pool(), toColumns(columns, layout), toUncertainty(uncertainty));
  return dynamics.isUndefined() ? bound(std::move(network)) : bound(withDynamics(std::move(network), dynamics, prior));
}

std::unique_ptr<BoundModel> joinNets(val grid, val nets, val settings) {
  Options options(settings);
  const Reduction reduction = readReduction(options);
  const bool aligns = options["align"].flag().value_or(true);
  const bool refines = options["refine"].flag().value_or(aligns);
  const Option names = options["names"];
  options.finish();
  std::vector<const Model*> models;
  for (const Option& net : Option(nets, "nets").items())
    models.push_back(&net.value().as<MatrixNet*>(emscripten::allow_raw_pointers())->model());
  const Grid axes = toGrid(grid, "grid");
  VaryingModel joined = joinLocalModels(axes, models, reduction, aligns, pool(), readNames(names, std::ssize(axes)));
  return bound(refines ? mended(std::move(joined), models, reduction) : std::move(joined));
}

val describeModel(BoundModel& self) {
  const VaryingModel& model = self.network();
  return object({{"local", toOptions(model.local()->architecture.spec(), {})},
                 {"layers", listOf(model.layers(), fromProduct)},
                 {"columns", fromColumns(model)},
                 {"dynamics", self.dynamic() != nullptr ? dynamicsOf(*self.dynamic()) : val::undefined()},
                 {"state", self.dynamic() != nullptr ? stateOf(*self.dynamic()) : val::undefined()}});
}

val uncertaintyOf(BoundModel& self) { return fromUncertainty(self.network().uncertainty().get()); }

val singularValues(BoundModel& self) {
  return listOf(self.network().canonicalForms(), [](const TpForm& form) { return fromSpectra(form.singularValues); });
}

// `error` receives the relative L2 error of the weights.
std::unique_ptr<BoundModel> truncate(BoundModel& self, val settings, Address error) {
  Options options(settings);
  const Reduction reduction = readReduction(options);
  options.allow({"refine", "signal", "onProgress"});
  options.finish();
  auto [network, weightError] = self.network().truncated(reduction);
  *at<double>(error) = weightError;
  const DynamicModel* dynamic = self.dynamic();
  return dynamic == nullptr
             ? bound(std::move(network))
             : bound(DynamicModel(std::move(network), dynamic->lags(), dynamic->rest(), dynamic->prior()));
}

void predictRows(BoundModel& self, int count, Address points, bool shared, bool clamp, Address inputs,
                 Address outputs) {
  self.network().predict({at<double>(points), shared, clamp}, at<double>(inputs), count, at<double>(outputs));
}

// `results` holds the derivatives by the parameters, and then those by the inputs.
void jacobianAt(BoundModel& self, int count, Address points, bool shared, bool clamp, Address inputs, Address results) {
  const VaryingModel& model = self.network();
  const Index size = count * model.local()->architecture.output().size() * model.axisCount();
  jacobian(model, {at<double>(points), shared, clamp}, at<double>(inputs), count, at<double>(results),
           at<double>(results) + size);
}

// `results` holds the lower bounds, and then the upper ones.
void intervalAt(BoundModel& self, int count, Address points, bool shared, bool clamp, Address inputs, double level,
                Address results) {
  VaryingModel& model = self.network();
  interval(model, {at<double>(points), shared, clamp}, at<double>(inputs), count, level, at<double>(results),
           at<double>(results) + count * model.local()->architecture.output().size());
}

// A static model's rows come as one record.
val evaluateOn(BoundModel& self, val data, bool clamp, val given) {
  const std::vector<Record> records = recordsIn(data, clamp);
  const Record& rows = records[0];
  const Errors errors = self.dynamic() != nullptr ? self.dynamic()->evaluate(records, Option(given, "given").integer())
                                                  : evaluate(self.network(), rows.points, rows.inputs, rows.outputs,
                                                             rows.steps, weightsIn(data));
  val result = object({{"rmse", errors.rmse}, {"relativeError", errors.relativeError}, {"maxError", errors.maxError}});
  if (errors.accuracy) result.set("accuracy", *errors.accuracy);
  return result;
}

void freezeInto(BoundModel& self, MatrixNet& net, Address point, bool clamp) {
  self.network().freezeInto(net.model(), {at<double>(point), true, clamp});
}

val weightingFunctions(BoundModel& self, val layer, val axis, val values) {
  const VaryingModel& model = self.network();
  const TensorProduct& product = model.layers()[Option(layer, "layer").index(std::ssize(model.layers()))];
  if (values.isUndefined()) return sampleAxis(product, axis, values);
  const Index index = Option(axis, "axis").index(model.axisCount());
  const Range& range = model.ranges()[index];
  std::vector<double> places = toNumbers(values);
  for (double& place : places) {
    if (!range.accepts(place)) refuseOutOfRange("A value", place, range.low, range.high);
    place = model.columns().transforms[index].apply(place);
  }
  return fromTensor(product.axes[index].sample(places));
}

}  // namespace

EMSCRIPTEN_BINDINGS(varyingModel) {
  emscripten::class_<BoundModel>("VaryingModel")
      .function("describe", guarded<describeModel>)
      .function("singularValues", guarded<singularValues>)
      .function("truncate", guarded<truncate>)
      .function("predict", guarded<predictRows>)
      .function("jacobian", guarded<jacobianAt>)
      .function("interval", guarded<intervalAt>)
      .function("uncertainty", guarded<uncertaintyOf>)
      .function("evaluate", guarded<evaluateOn>)
      .function("freezeInto", guarded<freezeInto>)
      .function("weightingFunctions", guarded<weightingFunctions>);
  emscripten::function("assembleVaryingModel", guarded<assemble>);
  emscripten::function("joinLocalModels", guarded<joinNets>);
}

}  // namespace modenet::embind
