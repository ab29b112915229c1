#include "modenet/network/matrix_net.h"

#include <algorithm>
#include <utility>

#include "modenet/core/error.h"

namespace modenet {

MatrixNet::MatrixNet(NetworkSpec spec, const Options& options, ThreadPool& pool)
    : options_(options),
      model_(std::move(spec), options.blank ? std::nullopt : std::optional(options.seed)),
      runners_(model_, pool),
      learner_(model_, runners_, options.seed) {
  if (options.scaling) return;
  model_.inputScaling.fix();
  model_.targetScaling.fix();
}

std::unique_ptr<Training> MatrixNet::startFit(const Samples& samples, const Samples& validation, FitOptions options) {
  return std::make_unique<Training>(model_, runners_, learner_, samples, validation, std::move(options),
                                    options_.optimizer);
}

Totals MatrixNet::partialFit(const Samples& samples, const StepOptions& options) {
  requireLearnable(samples, architecture().spec());
  const StepSettings settings = resolve(options, architecture(), options_.optimizer, samples.count, Regime::Stream);
  learner_.prepare(settings);
  return learner_.learnStream(samples, settings);
}

void MatrixNet::predict(const Query& query, float* outputs) { modenet::predict(model_, runners_, query, outputs); }
void MatrixNet::predict(const Query& query, double* outputs) { modenet::predict(model_, runners_, query, outputs); }

void MatrixNet::classify(const Query& query, std::int32_t* classes) {
  if (!architecture().spec().classifies)
    fail(ErrorKind::Value, {"classify needs a network with output: { classes }. Use predict."});
  modenet::classify(model_, runners_, query, classes);
}

Totals MatrixNet::evaluate(const Samples& samples, std::int32_t* confusion) {
  requireLearnable(samples, architecture().spec());
  if (confusion == nullptr) return modenet::evaluate(model_, runners_, samples, {0, samples.count});
  std::vector<std::int32_t> predicted(samples.count);
  const Totals totals = modenet::evaluate(model_, runners_, samples, {0, samples.count}, predicted.data());
  const Index classes = architecture().output().size();
  std::fill_n(confusion, classes * classes, 0);
  for (Index i = 0; i < samples.count; ++i)
    ++confusion[static_cast<Index>(samples.targets[i]) * classes + predicted[i]];
  return totals;
}

std::vector<NamedArray> MatrixNet::activations(const Samples& sample) {
  requireFiniteSamples(sample.inputs, 1, architecture().spec().input, "x");
  runners_.reserve(1, 1);
  Runner& runner = runners_[0];
  runner.load(sample, {0, 1});
  runner.forward(1);
  // The windows are only read.
  std::vector<NamedArray> arrays{{"input", architecture().spec().input, const_cast<float*>(runner.input())}};
  for (Index index = 0; index < std::ssize(architecture().layers()); ++index) {
    const Layer& layer = architecture().layers()[index];
    // The pass ran the body, which starts at the network's second operation.
    const float* output = runner.pass().resultOf(layer.endOperation - 2);
    arrays.push_back({architecture().nameOf(index), layer.spec.shape, const_cast<float*>(output)});
  }
  return arrays;
}

std::vector<NamedArray> MatrixNet::weights() {
  std::vector<NamedArray> arrays;
  for (const WeightBlock& block : architecture().blocks()) {
    arrays.push_back({architecture().nameOf(block), block.shape, &model_.weights[block.offset]});
  }
  const NetworkSpec& spec = architecture().spec();
  model_.inputScaling.list(arrays, "input", spec.input);
  if (!spec.classifies) model_.targetScaling.list(arrays, "target", spec.output);
  return arrays;
}

std::vector<NamedArray> MatrixNet::trainingState() {
  std::vector<NamedArray> arrays{{"optimizer.draws", {1}, &learner_.draws()}};
  const auto add = [&](const char* name, auto values) {
    if (!values.empty()) arrays.push_back({name, {std::ssize(values)}, values.data()});
  };
  if (BatchOptimizer* optimizer = learner_.batchOptimizer()) {
    add("optimizer.steps", std::span(&optimizer->descent().steps(), 1));
    add("optimizer.mean", optimizer->descent().mean());
    if (learner_.optimizer() == Optimizer::Adam) add("optimizer.variance", optimizer->descent().variance());
  }
  if (OnlineRule* rule = learner_.onlineRule()) {
    add("optimizer.memory", rule->memory());
    add("optimizer.gate", rule->gate().state());
  }
  learner_.rescaler().list(arrays);
  return arrays;
}

}  // namespace modenet
