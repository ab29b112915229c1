#include "modenet/network/inference.h"

#include <array>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/standardize.h"
#include "modenet/network/loss.h"

namespace modenet {
namespace {

MatrixView<const float> forward(const Model& model, Runner& runner, const Samples& samples, Selection block) {
  runner.load(samples, block);
  return {runner.pass().forward(model.weights.data(), block.count), block.count, model.architecture.output().size()};
}

// The inputs are checked here, where they are in cache and on all threads. Finite ones can still overflow, when they
// are far beyond anything that the model was scaled for.
MatrixView<const float> checkedForward(const Model& model, Runner& runner, const Samples& samples, Selection block,
                                       Index first) {
  const MatrixView<const float> outputs = forward(model, runner, samples, block);
  if (samples.floats != nullptr) {
    const float* inputs = samples.floats + block.first * model.architecture.input().size();
    requireFiniteSamples(inputs, block.count, model.architecture.spec().input, "x", first + block.first);
  }
  if (!allFinite(outputs.data, outputs.rows * outputs.cols)) {
    fail(ErrorKind::Value,
         {"x overflows float32 inside the network: it is far outside the range of the training data."});
  }
  return outputs;
}

void writeClasses(const MatrixView<const float>& scores, std::int32_t* classes) {
  for (Index i = 0; i < scores.rows; ++i) classes[i] = bestClass(&scores(i, 0), scores.cols);
}

}  // namespace

void predict(const Model& model, Runners& runners, const Samples& samples, float* outputs, Index first) {
  runners.forEachBlock({0, samples.count}, [&](Runner& runner, Selection block, Index) {
    const MatrixView<const float> scores = checkedForward(model, runner, samples, block, first);
    float* to = outputs + block.first * scores.cols;
    if (model.architecture.spec().classifies) {
      softmax(to, scores);
      return;
    }
    const Scaling& scaling = model.targetScaling;
    for (Index i = 0; i < block.count; ++i) {
      destandardize(to + i * scores.cols, &scores(i, 0), scaling.offsetData(), scaling.factorData(), scores.cols);
    }
  });
}

void classify(const Model& model, Runners& runners, const Samples& samples, std::int32_t* classes, Index first) {
  runners.forEachBlock({0, samples.count}, [&](Runner& runner, Selection block, Index) {
    writeClasses(checkedForward(model, runner, samples, block, first), classes + block.first);
  });
}

Totals evaluate(const Model& model, Runners& runners, const Samples& samples, Selection selection,
                std::int32_t* predicted) {
  std::array<Totals, ThreadPool::maxThreads> shares{};
  const Index used = runners.forEachBlock(selection, [&](Runner& runner, Selection block, Index share) {
    const MatrixView<const float> scores = forward(model, runner, samples, block);
    if (predicted != nullptr) writeClasses(scores, predicted + (block.first - selection.first));
    shares[share] += runner.score(scores.data, samples, block);
  });
  for (Index share = 1; share < used; ++share) shares[0] += shares[share];
  return shares[0];
}

}  // namespace modenet
