#include <emscripten/bind.h>

#include <memory>

#include "guard.h"
#include "modenet/network/presets.h"
#include "network_options.h"
#include "operations.h"
#include "runtime.h"

namespace modenet::embind {
namespace {

constexpr std::array stateNames{"blank", "provisional", "learned", "fixed"};

val metricsOf(const Totals& totals, bool classifies) {
  if (totals.samples == 0) return val::undefined();
  return object({{"loss", totals.meanLoss()}, {classifies ? "accuracy" : "rmse", totals.score(classifies)}});
}

bool classifies(const MatrixNet& net) { return net.architecture().spec().classifies; }

std::unique_ptr<MatrixNet> create(val object, bool blank) {
  Options options(object);
  MatrixNet::Options net = readNetOptions(options);
  net.blank = blank;
  return std::make_unique<MatrixNet>(readSpec(options), net, pool());
}

// Allocates no weights, so that a file's claims can be checked against its size first.
int countParameters(val object) {
  Options options(object);
  readNetOptions(options);
  return Architecture(readSpec(options)).parameterCount();
}

val paperOptions(val object) {
  Options options(object);
  const Option input = options["input"];
  const Option classes = options["classes"];
  const Index depth = options["depth"].integer().value_or(3);
  MatrixNet::Options net{.optimizer = Optimizer::Kaczmarz};
  net.seed = options["seed"].seed().value_or(net.seed);
  options.finish();
  return toOptions(paperNetwork(input.required("[rows, cols]").integers(),
                                classes.required("a number").integer().value_or(0), depth),
                   net);
}

val optionsOf(MatrixNet& net) { return toOptions(net.architecture().spec(), net.options()); }

val layersOf(MatrixNet& net) {
  const Architecture& architecture = net.architecture();
  Index index = 0;
  return listOf(architecture.layers(), [&](const Layer& layer) {
    return object({{"name", std::string_view(architecture.nameOf(index++))},
                   {"kind", nameOf(layer.spec.kind(), layerKindNames)},
                   {"shape", layer.spec.shape},
                   {"activation", nameOf(layer.spec.activation, activationNames)},
                   {"bias", layer.spec.bias},
                   {"residual", layer.spec.residual},
                   {"parameterCount", layer.size},
                   {"aFirst", !layer.spec.window && architecture.productsOf(layer).back().role == WeightRole::B}});
  });
}

val operationsOf(MatrixNet& net) { return describeOperations(net.architecture()); }

std::unique_ptr<Training> startFit(MatrixNet& net, int count, Address x, int xType, Address y, int yType, int heldCount,
                                   Address heldX, int heldXType, Address heldY, int heldYType, val options) {
  return net.startFit({count, valuesAt(x, xType), valuesAt(y, yType)},
                      {heldCount, valuesAt(heldX, heldXType), valuesAt(heldY, heldYType)}, readFitOptions(options));
}

// Writes the mean loss, the accuracy or RMS error, and the number of outliers: an object would cost as much as a small
// update.
void partialFit(MatrixNet& net, int count, Address x, int xType, Address y, int yType, val object, Address metrics) {
  StepOptions step;
  if (!object.isUndefined()) {
    Options options(object);
    readStepOptions(options, step, nullptr);
    options.finish();
  }
  const Totals totals = net.partialFit({count, valuesAt(x, xType), valuesAt(y, yType)}, step);
  at<double>(metrics)[0] = totals.meanLoss();
  at<double>(metrics)[1] = totals.score(classifies(net));
  at<double>(metrics)[2] = static_cast<double>(totals.outliers);
}

template <typename Output>
void predict(MatrixNet& net, int count, Address x, int type, int first, val fetch, Address outputs) {
  net.predict(queryOf(count, valuesAt(x, type), first, fetch), at<Output>(outputs));
}

void classify(MatrixNet& net, int count, Address x, int type, int first, val fetch, Address classes) {
  net.classify(queryOf(count, valuesAt(x, type), first, fetch), at<std::int32_t>(classes));
}

val evaluate(MatrixNet& net, int count, Address x, int xType, Address y, int yType, Address confusion) {
  return metricsOf(net.evaluate({count, valuesAt(x, xType), valuesAt(y, yType)}, at<std::int32_t>(confusion)),
                   classifies(net));
}

val activations(MatrixNet& net, Address x, int type) { return windowsOn(net.activations({1, valuesAt(x, type)})); }
val weights(MatrixNet& net) { return windowsOn(net.weights()); }
val trainingState(MatrixNet& net) { return windowsOn(net.trainingState()); }

Scaling& scalingOf(MatrixNet& net, bool ofTarget) {
  return ofTarget ? net.model().targetScaling : net.model().inputScaling;
}
val scalingState(MatrixNet& net, bool ofTarget) {
  return toValue(nameOf(scalingOf(net, ofTarget).state(), stateNames));
}
float inputLevel(MatrixNet& net) { return net.model().inputScaling.level(); }
bool blursTargets(MatrixNet& net) { return net.model().targetScaling.isBlurred(); }

// For a scaling that was written through its windows.
void declareScaling(MatrixNet& net, bool ofTarget, val state) {
  const auto declared = Option(std::move(state), "A scaling's state").choice<Scaling::State>(stateNames);
  scalingOf(net, ofTarget).declare(declared.value_or(Scaling::State::Fixed));
  net.learner().rescaler().restart();
}
void resumeStream(MatrixNet& net, bool ofTarget) { net.learner().rescaler().allocate(scalingOf(net, ofTarget).role()); }
void noteNewWeights(MatrixNet& net) { net.learner().noteNewWeights(); }

val currentOptimizer(MatrixNet& net) {
  const auto optimizer = net.learner().optimizer();
  return optimizer ? toValue(nameOf(*optimizer, optimizerNames)) : val::undefined();
}

void useOptimizer(MatrixNet& net, val name) {
  if (const auto optimizer = Option(std::move(name), "optimizer").choice<Optimizer>(optimizerNames))
    net.learner().use(*optimizer);
}

val resume(Training& training, double seconds) {
  const Totals before = training.totals();
  const Index completed = training.completedEpochs();
  training.resume(Deadline(seconds));
  const Totals& after = training.totals();
  const EpochRecord& last = training.lastEpoch();
  const bool isClassifier = training.classifies();
  const val epoch = training.completedEpochs() == completed
                        ? val::undefined()
                        : object({{"training", metricsOf(last.training, isClassifier)},
                                  {"validation", metricsOf(last.validation, isClassifier)},
                                  {"seconds", last.seconds}});
  return object({{"finished", training.finished()},
                 {"samples", after.samples},
                 {"recent", metricsOf(after.since(before), isClassifier)},
                 {"epoch", epoch},
                 {"bestEpoch", training.bestEpoch() > 0 ? toValue(training.bestEpoch()) : val::undefined()}});
}

val planOf(Training& training) {
  const StepSettings& settings = training.settings();
  return object({{"epochs", training.epochs()},
                 {"samplesPerEpoch", training.samplesPerEpoch()},
                 {"optimizer", nameOf(settings.optimizer, optimizerNames)},
                 {"batchSize", settings.batchSize},
                 {"learningRate", settings.learningRate},
                 {"outliers", listOf(training.outliers(), [](Index sample) { return toValue(sample); })}});
}

}  // namespace

EMSCRIPTEN_BINDINGS(matrixNet) {
  emscripten::class_<MatrixNet>("MatrixNet")
      .function("options", guarded<optionsOf>)
      .function("layers", guarded<layersOf>)
      .function("operations", guarded<operationsOf>)
      .function("startFit", guarded<startFit>)
      .function("partialFit", guarded<partialFit>)
      .function("predict", guarded<predict<float>>)
      .function("predictDoubles", guarded<predict<double>>)
      .function("classify", guarded<classify>)
      .function("evaluate", guarded<evaluate>)
      .function("activations", guarded<activations>)
      .function("weights", guarded<weights>)
      .function("trainingState", guarded<trainingState>)
      .function("scalingState", guarded<scalingState>)
      .function("inputLevel", guarded<inputLevel>)
      .function("blursTargets", guarded<blursTargets>)
      .function("declareScaling", guarded<declareScaling>)
      .function("resumeStream", guarded<resumeStream>)
      .function("noteNewWeights", guarded<noteNewWeights>)
      .function("currentOptimizer", guarded<currentOptimizer>)
      .function("useOptimizer", guarded<useOptimizer>);
  emscripten::class_<Training>("Training").function("resume", guarded<resume>).function("plan", guarded<planOf>);
  emscripten::function("createMatrixNet", guarded<create>);
  emscripten::function("countParameters", guarded<countParameters>);
  emscripten::function("paperOptions", guarded<paperOptions>);
}

}  // namespace modenet::embind
