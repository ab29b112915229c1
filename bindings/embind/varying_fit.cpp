#include <emscripten/bind.h>

#include "dynamics.h"
#include "guard.h"
#include "modenet/dynamic/fit/dynamic_fit.h"
#include "modenet/varying/fit/varying_fit.h"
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

  std::variant<VaryingFit, DynamicFit> fit;
};

std::unique_ptr<BoundFit> startVaryingFit(val data, val settings) {
  Options options(settings);
  VaryingOptions varying = readVaryingOptions(options, Option(data["input"], "inputs").integers(),
                                              Option(data["output"], "outputs").integers());
  const Layout layout = Layout::of(axesIn(data), Architecture(varying.local));
  varying.names = readNames(options["names"], layout.axes);
  varying.inputNames = readNames(options["inputNames"], layout.inputs, "inputs");
  varying.outputNames = readNames(options["outputNames"], layout.outputs, "outputs");
  options.allow({"transforms"});
  varying.transforms = toTransforms(data["transforms"]);
  options.finish();
  return std::make_unique<BoundFit>(std::in_place_type<VaryingFit>, measurementsIn(data), varying);
}

std::unique_ptr<BoundFit> startDynamicFit(val data, val settings) {
  Options options(settings);
  const Channels channels{axesIn(data), Option(data["input"], "inputs").integers()[0],
                          Option(data["output"], "outputs").integers()[0]};
  const DynamicOptions dynamic = readDynamicOptions(options, channels);
  options.finish();
  return std::make_unique<BoundFit>(std::in_place_type<DynamicFit>, recordsIn(data), channels, dynamic);
}

// A dynamic model keeps the order and the hidden size of its `report`.
std::unique_ptr<BoundFit> startRefinement(BoundModel& start, val data, val settings, val report) {
  Options options(settings);
  VaryingOptions varying{.reduction = readReduction(options), .clamp = options["clamp"].flag().value_or(false)};
  readRefinement(options, varying);
  options.allow({"data", "refine"});
  options.finish();
  if (start.dynamic() == nullptr)
    return std::make_unique<BoundFit>(std::in_place_type<VaryingFit>, measurementsIn(data), start.network(), varying);
  DynamicOptions dynamic = readDynamicRefinement(options);
  dynamic.order = Option(report["order"], "order").integer();
  dynamic.hidden = Option(report["hidden"], "hidden").integer();
  return std::make_unique<BoundFit>(std::in_place_type<DynamicFit>, recordsIn(data, varying.clamp), *start.dynamic(),
                                    varying.reduction, dynamic);
}

val progressOf(const FitStatus& status, bool finished, double fraction) {
  return object({{"finished", finished},
                 {"stage", nameOf(status.stage, stageNames)},
                 {"fraction", fraction},
                 {"loss", status.loss},
                 {"validationLoss", ifKnown(status.validationLoss)},
                 {"smoothness", status.smoothness}});
}

val resumeVaryingFit(BoundFit& bound, double seconds) {
  return std::visit(
      [&](auto& fit) {
        fit.resume(Deadline(seconds));
        return progressOf(fit.status(), fit.finished(), fit.fraction());
      },
      bound.fit);
}

val findingsOf(const FitReport& report) {
  return object({{"trainingError", ifKnown(report.trainingError)},
                 {"heldOutError", ifKnown(report.heldOutError)},
                 {"rowError", ifKnown(report.rowError)},
                 {"reductionError", ifKnown(report.reductionError)},
                 {"heldOutPoints", report.heldOutPoints},
                 {"outliers", report.outliers}});
}

val findingsOf(const DynamicReport& report) {
  return object({{"trainingError", ifKnown(report.trainingError)},
                 {"heldOutError", ifKnown(report.heldOutError)},
                 {"linearError", ifKnown(report.linearError)},
                 {"reductionError", ifKnown(report.reductionError)},
                 {"order", report.order},
                 {"hidden", report.hidden},
                 {"heldOutPoints", report.heldOutPoints},
                 {"outliers", report.outliers},
                 {"idleInputs", report.idleInputs}});
}

val reportOf(BoundFit& bound) {
  return std::visit([](const auto& fit) { return findingsOf(fit.report()); }, bound.fit);
}

std::unique_ptr<BoundModel> result(BoundFit& bound) {
  return std::visit([](auto& fit) { return std::make_unique<BoundModel>(BoundModel{fit.model()}); }, bound.fit);
}

}  // namespace

EMSCRIPTEN_BINDINGS(varyingFit) {
  emscripten::class_<BoundFit>("VaryingFit")
      .function("resume", guarded<resumeVaryingFit>)
      .function("report", guarded<reportOf>)
      .function("result", guarded<result>);
  emscripten::function("startVaryingFit", guarded<startVaryingFit>);
  emscripten::function("startDynamicFit", guarded<startDynamicFit>);
  emscripten::function("startRefinement", guarded<startRefinement>);
}

}  // namespace modenet::embind
