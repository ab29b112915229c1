#include <emscripten/bind.h>

#include "guard.h"
#include "network_options.h"
#include "runtime.h"
#include "varying_model.h"
#include "varying_options.h"

namespace modenet::embind {
namespace {

constexpr std::array stageNames{"common", "local", "joint", "final"};

struct BoundFit {
  template <typename... Arguments>
  explicit BoundFit(Arguments&&... arguments) : fit(std::forward<Arguments>(arguments)..., pool()) {}

  VaryingFit fit;
  std::vector<std::string> names;
  std::optional<Dynamics> dynamics;
};

// The TypeScript side has put the data in the heap, and describes it with numbers.
Index numberIn(const val& object, const char* name) { return static_cast<Index>(object[name].as<double>()); }
Address addressIn(const val& object, const char* name) { return static_cast<Address>(object[name].as<double>()); }

// Rows as they came, or made from time records.
class Rows {
 public:
  Rows(const val& data, Dynamics* dynamics) {
    measurements_.axes = numberIn(data, "axes");
    if (dynamics == nullptr) {
      measurements_.samples = {numberIn(data, "count"),
                               valuesAt(addressIn(data, "inputs"), static_cast<int>(numberIn(data, "inputType"))),
                               at<float>(addressIn(data, "outputs"))};
      measurements_.parameters = at<double>(addressIn(data, "parameters"));
      return;
    }
    std::vector<Record> records;
    std::vector<const double*> outputs;
    for (const Option& item : Option(data["records"], "records").items()) {
      const val& record = item.value();
      records.push_back({numberIn(record, "count"), at<double>(addressIn(record, "parameters")),
                         record["moves"].isTrue(), at<double>(addressIn(record, "inputs"))});
      outputs.push_back(at<double>(addressIn(record, "outputs")));
    }
    const LaggedRows& rows = lagged_.emplace(records, outputs, measurements_.axes, *dynamics);
    measurements_.samples = {std::ssize(rows.targets) / dynamics->outputs, rows.inputs.data(), rows.targets.data()};
    measurements_.parameters = rows.parameters.data();
  }

  [[nodiscard]] const Measurements& measurements() const { return measurements_; }

 private:
  std::optional<LaggedRows> lagged_;
  Measurements measurements_;
};

std::unique_ptr<BoundFit> startFit(val data, val settings) {
  Options options(settings);
  Shape input = Option(data["input"], "inputs").integers();
  const Shape output = Option(data["output"], "outputs").integers();
  std::optional<Dynamics> dynamics;
  if (!data["records"].isUndefined()) {
    readLags(options, dynamics.emplace(Dynamics{input[0], output[0]}));
    dynamics->validate();
    input = {dynamics->regressors()};
  }
  const VaryingOptions varying = readVaryingOptions(options, input, output);
  const std::vector<std::string> names = readNames(options["names"], numberIn(data, "axes"));
  options.finish();
  auto bound = std::make_unique<BoundFit>(Rows(data, dynamics ? &*dynamics : nullptr).measurements(), varying);
  bound->names = names;
  bound->dynamics = dynamics;
  return bound;
}

std::unique_ptr<BoundFit> startRefinement(BoundModel& start, val data, val settings) {
  Options options(settings);
  VaryingOptions varying;
  readRefinement(options, varying);
  auto bound = std::make_unique<BoundFit>(Rows(data, start.dynamics ? &*start.dynamics : nullptr).measurements(),
                                          start.model, varying);
  bound->names = start.model.names;
  bound->dynamics = start.dynamics;
  return bound;
}

val resume(BoundFit& bound, double seconds) {
  VaryingFit& fit = bound.fit;
  fit.resume(Deadline(seconds));
  const std::optional<double> heldOut = fit.validationLoss();
  return object({{"finished", fit.finished()},
                 {"stage", nameOf(fit.stage(), stageNames)},
                 {"fraction", fit.fraction()},
                 {"loss", fit.loss()},
                 {"validationLoss", heldOut ? toValue(*heldOut) : val::undefined()},
                 {"smoothness", fit.smoothness()}});
}

std::unique_ptr<BoundModel> result(BoundFit& bound) {
  auto model = std::make_unique<BoundModel>(BoundModel{bound.fit.model(), bound.dynamics});
  model->model.names = bound.names;
  return model;
}

}  // namespace

EMSCRIPTEN_BINDINGS(varyingFit) {
  emscripten::class_<BoundFit>("VaryingFit").function("resume", guarded<resume>).function("result", guarded<result>);
  emscripten::function("startVaryingFit", guarded<startFit>);
  emscripten::function("startRefinement", guarded<startRefinement>);
}

}  // namespace modenet::embind
