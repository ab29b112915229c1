#include "dynamics.h"

#include <emscripten/bind.h>

#include "guard.h"
#include "modenet/core/error.h"
#include "modenet/dynamic/linearization.h"
#include "network_options.h"
#include "tensors.h"
#include "varying_options.h"

namespace modenet::embind {
namespace {

// One number for all the inputs, or one for each.
std::optional<Shape> readInputLags(Options& options, Index inputs) {
  const Option lags = options["inputLags"];
  if (!lags.given()) return {};
  return lags.isNumber() ? Shape(inputs, lags.integer().value_or(0)) : lags.integers();
}

DynamicModel& plantOf(BoundModel& self) {
  DynamicModel* model = self.dynamic();
  if (model == nullptr) fail(ErrorKind::Value, {"The model is not dynamic."});
  return *model;
}

// With a `known` of −1 the run goes on from `state`. Either way, that receives the state after the last step.
void simulatePlant(BoundModel& self, int steps, Address points, bool shared, bool clamp, Address inputs, int known,
                   Address outputs, Address state) {
  DynamicModel& model = plantOf(self);
  const Record record{steps, {at<double>(points), shared, clamp}, at<double>(inputs)};
  if (known < 0) {
    model.run(record, at<double>(state), at<double>(outputs));
  } else {
    std::ranges::copy(model.simulate(record, known, at<double>(outputs)), at<double>(state));
  }
}

val linearizePlant(BoundModel& self, Address point, bool clamp, Address input, val guess) {
  const auto [matrices, state, output] =
      linearize(plantOf(self), {at<double>(point), true, clamp}, at<double>(input), toNumbers(guess));
  return object({{"matrices", fromTensor(matrices)}, {"state", copyOf(state)}, {"output", copyOf(output)}});
}

}  // namespace

DynamicOptions readDynamicRefinement(Options& options) {
  VaryingOptions shared;
  readRefinement(options, shared);
  return {.iterations = shared.iterations, .smoothness = shared.smoothness.value_or(1), .seed = shared.seed};
}

DynamicOptions readDynamicOptions(Options& options, const Channels& channels) {
  DynamicOptions dynamic = readDynamicRefinement(options);
  dynamic.inputLags = readInputLags(options, channels.inputs);
  dynamic.outputLags = options["outputLags"].integer();
  dynamic.order = options["order"].integer();
  dynamic.members = options["members"].integer();
  dynamic.hidden = options["hidden"].integer();
  dynamic.activation = options["activation"].choice<Activation>(activationNames).value_or(dynamic.activation);
  const Reduction reduction = readReduction(options);
  reduction.validate(2, channels.parameters);
  dynamic.limitRanks(reduction);
  dynamic.columns = {readNames(options["names"], channels.parameters),
                     readNames(options["inputNames"], channels.inputs, "inputs"),
                     readNames(options["outputNames"], channels.outputs, "outputs")};
  return dynamic;
}

val dynamicsOf(const DynamicModel& model) {
  const Lags& lags = model.lags();
  return object({{"inputs", lags.inputs()},
                 {"outputs", lags.outputs},
                 {"inputLags", lags.inputLags},
                 {"outputLags", lags.outputLags},
                 {"hiddenStates", lags.hiddenStates},
                 {"members", lags.members},
                 {"lagsAreState", lags.isWholeState},
                 {"rest", listOf(model.rest(), [](double value) { return toValue(value); })}});
}

val stateOf(const DynamicModel& model) {
  val state =
      object({{"start", copyOf(model.start())},
              {"moves", listOf(model.moves(), [](Move move) { return toValue({move.regressor, move.step}); })}});
  if (const std::optional<StatePrior>& prior = model.prior()) {
    state.set("prior", object({{"landmarks", fromTensor(prior->landmarks)},
                               {"spread", fromTensor(prior->spread)},
                               {"limits", fromTensor(prior->limits)},
                               {"noise", copyOf(prior->noise)}}));
  }
  return state;
}

DynamicModel withDynamics(VaryingModel network, const val& dynamics, const val& prior) {
  Options options(Option(dynamics, "dynamics"));
  const Index inputs = options["inputs"].index(network.local()->architecture.input().size());
  // Files before version 4 lack the last three.
  const Lags lags{options["outputs"].integer().value_or(0),    readInputLags(options, inputs).value_or(Shape()),
                  options["outputLags"].integer().value_or(0), options["hiddenStates"].integer().value_or(0),
                  options["members"].integer().value_or(1),    options["lagsAreState"].flag().value_or(true)};
  std::vector<double> rest = options["rest"].numbers();
  options.finish();
  std::optional<StatePrior> known;
  if (!prior.isUndefined()) {
    known =
        StatePrior{toNumbers(prior["start"]), toTensor(prior["landmarks"], "landmarks"),
                   toTensor(prior["spread"], "spread"), toTensor(prior["limits"], "limits"), toNumbers(prior["noise"])};
  }
  return {std::move(network), lags, std::move(rest), std::move(known)};
}

EMSCRIPTEN_BINDINGS(dynamics) {
  emscripten::function("simulate", guarded<simulatePlant>);
  emscripten::function("linearize", guarded<linearizePlant>);
}

}  // namespace modenet::embind
