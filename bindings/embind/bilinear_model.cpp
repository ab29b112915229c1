#include <emscripten/bind.h>

#include <memory>

#include "guard.h"
#include "modenet/online/field_forecaster.h"
#include "network_options.h"
#include "runtime.h"

namespace modenet::embind {
namespace {

constexpr std::array ruleNames{"kaczmarz", "gradient"};
constexpr const char* aMatrixShape = "[rows, cols]";

val optional(std::optional<double> number) { return number ? toValue(*number) : val::undefined(); }

BilinearModel::Options readModelOptions(const val& object) {
  Options options(object);
  BilinearModel::Options model;
  const Option input = options["input"];
  const Option output = options["output"];
  model.activation = options["activation"].choice<Activation>(activationNames).value_or(model.activation);
  model.rule = options["rule"].choice<BilinearModel::Rule>(ruleNames).value_or(model.rule);
  model.smoothing = options["smoothing"].number();
  model.learningRate = options["learningRate"].number();
  options.finish();
  model.input = input.required(aMatrixShape).integers();
  model.output = output.given() ? output.integers() : model.input;
  return model;
}

FieldForecaster::Options readForecasterOptions(const val& object) {
  Options options(object);
  FieldForecaster::Options forecaster;
  const Option shape = options["shape"];
  forecaster.lags = options["lags"].integer().value_or(forecaster.lags);
  forecaster.smoothing = options["smoothing"].number();
  options.finish();
  forecaster.shape = shape.required(aMatrixShape).integers();
  return forecaster;
}

int parametersOf(const BilinearModel::Options& options) {
  return Architecture(BilinearModel::specOf(options)).parameterCount();
}

std::unique_ptr<BilinearModel> createModel(val options) {
  return std::make_unique<BilinearModel>(readModelOptions(options));
}
int countModel(val options) { return parametersOf(readModelOptions(options)); }
val stateOfModel(BilinearModel& model) { return windowsOn(model.state()); }
double update(BilinearModel& model, int count, Address x, Address y) {
  return model.update(at<float>(x), at<float>(y), count);
}
void predict(BilinearModel& model, int count, Address x, int first, val fetch, Address y) {
  model.predict(queryOf(count, at<float>(x), first, fetch), at<float>(y), pool());
}
void rollOut(BilinearModel& model, Address x, int steps, Address frames) {
  model.forecast(at<float>(x), steps, at<float>(frames));
}

val optionsOfModel(BilinearModel& model) {
  const BilinearModel::Options& options = model.options();
  return object({{"input", options.input},
                 {"output", options.output},
                 {"activation", nameOf(options.activation, activationNames)},
                 {"rule", nameOf(options.rule, ruleNames)},
                 {"smoothing", optional(options.smoothing)},
                 {"learningRate", optional(options.learningRate)}});
}

std::unique_ptr<FieldForecaster> createForecaster(val options) {
  return std::make_unique<FieldForecaster>(readForecasterOptions(options));
}
int countForecaster(val options) { return parametersOf(FieldForecaster::modelOptions(readForecasterOptions(options))); }
val stateOfForecaster(FieldForecaster& forecaster) { return windowsOn(forecaster.state()); }
double observe(FieldForecaster& forecaster, int count, Address frames) {
  return forecaster.observe(at<double>(frames), count);
}
void forecast(FieldForecaster& forecaster, int steps, Address frames) {
  forecaster.forecast(steps, at<double>(frames));
}
bool isBlurred(FieldForecaster& forecaster) { return forecaster.isBlurred(); }

val optionsOfForecaster(FieldForecaster& forecaster) {
  const FieldForecaster::Options options = forecaster.options();
  return object({{"shape", options.shape}, {"lags", options.lags}, {"smoothing", optional(options.smoothing)}});
}

}  // namespace

EMSCRIPTEN_BINDINGS(bilinearModel) {
  emscripten::class_<BilinearModel>("BilinearModel")
      .function("options", guarded<optionsOfModel>)
      .function("state", guarded<stateOfModel>)
      .function("update", guarded<update>)
      .function("predict", guarded<predict>)
      .function("forecast", guarded<rollOut>);
  emscripten::function("createBilinearModel", guarded<createModel>);
  emscripten::function("countBilinearModel", guarded<countModel>);
  emscripten::class_<FieldForecaster>("FieldForecaster")
      .function("options", guarded<optionsOfForecaster>)
      .function("state", guarded<stateOfForecaster>)
      .function("isBlurred", guarded<isBlurred>)
      .function("observe", guarded<observe>)
      .function("forecast", guarded<forecast>);
  emscripten::function("createFieldForecaster", guarded<createForecaster>);
  emscripten::function("countFieldForecaster", guarded<countForecaster>);
}

}  // namespace modenet::embind
