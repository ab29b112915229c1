#include <emscripten/bind.h>

#include "guard.h"
#include "modenet/dynamic/dynamic_fit.h"
#include "network_options.h"
#include "runtime.h"
#include "varying_columns.h"
#include "varying_data.h"
#include "varying_model.h"
#include "varying_options.h"

namespace modenet::embind {
namespace {

constexpr std::array stageNames{"teacher", "common", "local", "joint", "final"};

val ifKnown(std::optional<double> number) { return number ? toValue(*number) : val::undefined(); }

// The fit of a static model or of a dynamic one.
struct BoundFit {
  template <typename Kind, typename... Arguments>
  explicit BoundFit(std::in_place_type_t<Kind> kind, const Arguments&... arguments) : fit(kind, arguments..., pool()) {}

  [[nodiscard]] DynamicFit* dynamic() { return std::get_if<DynamicFit>(&fit); }
  [[nodiscard]] VaryingFit& job() { return dynamic() != nullptr ? dynamic()->job() : *std::get_if<0>(&fit); }

  std::variant<VaryingFit, DynamicFit> fit;
};

std::unique_ptr<BoundFit> startVaryingFit(val data, val settings) {
  Options options(settings);
  const Shape input = Option(data["input"], "inputs").integers();
  const Shape output = Option(data["output"], "outputs").integers();
  const bool isDynamic = !data["records"].isUndefined();
  Lags lags{input[0], output[0]};
  if (isDynamic) {
    readLags(options, lags);
    lags.validate();
  }
  VaryingOptions varying = readVaryingOptions(options, isDynamic ? Shape{lags.regressors()} : input, output);
  varying.names = readNames(options["names"], axesIn(data));
  if (!isDynamic) {
    const Layout layout = Layout::of(axesIn(data), Architecture(varying.local));
    varying.inputNames = readNames(options["inputNames"], layout.inputs, "inputs");
    varying.outputNames = readNames(options["outputNames"], layout.outputs, "outputs");
    options.allow({"transforms"});
    varying.transforms = toTransforms(data["transforms"]);
  }
  options.finish();
  return isDynamic
             ? std::make_unique<BoundFit>(std::in_place_type<DynamicFit>, recordsIn(data), axesIn(data), lags, varying)
             : std::make_unique<BoundFit>(std::in_place_type<VaryingFit>, measurementsIn(data), varying);
}

std::unique_ptr<BoundFit> startRefinement(BoundModel& start, val data, val settings) {
  Options options(settings);
  VaryingOptions varying{.reduction = readReduction(options), .clamp = options["clamp"].flag().value_or(false)};
  readRefinement(options, varying);
  options.allow({"data", "refine"});
  options.finish();
  return start.dynamic() != nullptr
             ? std::make_unique<BoundFit>(std::in_place_type<DynamicFit>, recordsIn(data), *start.dynamic(), varying)
             : std::make_unique<BoundFit>(std::in_place_type<VaryingFit>, measurementsIn(data), start.network(),
                                          varying);
}

val resumeVaryingFit(BoundFit& bound, double seconds) {
  VaryingFit& fit = bound.job();
  fit.resume(Deadline(seconds));
  const FitStatus& status = fit.status();
  return object({{"finished", fit.finished()},
                 {"stage", nameOf(status.stage, stageNames)},
                 {"fraction", fit.fraction()},
                 {"loss", status.loss},
                 {"validationLoss", ifKnown(status.validationLoss)},
                 {"smoothness", status.smoothness}});
}

val reportOf(BoundFit& bound) {
  const FitReport& report = bound.job().report();
  return object({{"trainingError", ifKnown(report.trainingError)},
                 {"heldOutError", ifKnown(report.heldOutError)},
                 {"rowError", ifKnown(report.rowError)},
                 {"reductionError", ifKnown(report.reductionError)},
                 {"heldOutPoints", report.heldOutPoints},
                 {"outliers", report.outliers}});
}

std::unique_ptr<BoundModel> result(BoundFit& bound) {
  return std::make_unique<BoundModel>(bound.dynamic() != nullptr ? BoundModel{bound.dynamic()->model()}
                                                                 : BoundModel{bound.job().model()});
}

}  // namespace

EMSCRIPTEN_BINDINGS(varyingFit) {
  emscripten::class_<BoundFit>("VaryingFit")
      .function("resume", guarded<resumeVaryingFit>)
      .function("report", guarded<reportOf>)
      .function("result", guarded<result>);
  emscripten::function("startVaryingFit", guarded<startVaryingFit>);
  emscripten::function("startRefinement", guarded<startRefinement>);
}

}  // namespace modenet::embind
