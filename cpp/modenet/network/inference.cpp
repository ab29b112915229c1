#include "modenet/network/inference.h"

#include <array>
#include <functional>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/standardize.h"
#include "modenet/network/loss.h"

namespace modenet {
namespace {

MatrixView<const float> forward(const Model& model, Runner& runner, Index count, ThreadPool* helpers = nullptr) {
  return {runner.pass().forward(model.weights.data(), count, {}, helpers), count, model.architecture.output().size()};
}

using UseScores = std::function<void(const MatrixView<const float>& scores, Index first)>;

void forEachScored(const Model& model, Runners& runners, const Query& query, const UseScores& use) {
  const Samples& samples = query.samples;
  if (samples.count == 0) return;
  const Index shares = runners.reserveForward(samples.count);
  const Index size = runners[0].blockSize(divideRoundingUp(samples.count, shares));
  ThreadPool& pool = runners.pool();
  Supply(samples.count, query.fetch)
      .forEachRun(pool, shares, size, runners.costOf(samples.count), [&](Index first, Index count, Index share) {
        const Architecture& architecture = model.architecture;
        if (!runners[share].load(samples, {first, count})) {
          requireFiniteSamples(samples.inputs + first * architecture.input().size(), count, architecture.spec().input,
                               "x", query.first + first);
        }
        const MatrixView<const float> scores = forward(model, runners[share], count, shares == 1 ? &pool : nullptr);
        if (!allFinite(scores.data, scores.rows * scores.cols)) {
          fail(ErrorKind::Value,
               {"x overflows float32 inside the network: it is far outside the range of the training data."});
        }
        use(scores, first);
      });
}

// The squared error of the float32 outputs that `predict` gives, whose rounding is part of a very small error.
double errorAsPredicted(const Model& model, Runner& runner, const MatrixView<const float>& scores,
                        const Samples& samples, Selection block) {
  float* outputs = runner.pass().outputGradient();
  double sum = 0;
  for (Index s = 0; s < scores.rows; ++s) {
    destandardize(outputs, &scores(s, 0), model.targetScaling.map(), scores.cols);
    sum += squaredDistance(outputs, samples.targets + block[s] * scores.cols, scores.cols);
  }
  return sum / static_cast<double>(scores.cols);
}

void writeClasses(const MatrixView<const float>& scores, std::int32_t* classes) {
  for (Index i = 0; i < scores.rows; ++i) classes[i] = bestClass(&scores(i, 0), scores.cols);
}

}  // namespace

void predict(const Model& model, Runners& runners, const Query& query, float* outputs) {
  forEachScored(model, runners, query, [&model, outputs](const MatrixView<const float>& scores, Index first) {
    float* to = outputs + first * scores.cols;
    if (model.architecture.spec().classifies) {
      softmax(to, scores);
      return;
    }
    const Scaling& scaling = model.targetScaling;
    for (Index i = 0; i < scores.rows; ++i) {
      destandardize(to + i * scores.cols, &scores(i, 0), scaling.map(), scores.cols);
    }
  });
}

void predict(const Model& model, Runners& runners, const Query& query, double* outputs) {
  forEachScored(model, runners, query, [&model, outputs](const MatrixView<const float>& scores, Index first) {
    for (Index s = 0; s < scores.rows; ++s) {
      for (Index i = 0; i < scores.cols; ++i)
        outputs[(first + s) * scores.cols + i] = model.targetScaling.raw(i, scores(s, i));
    }
  });
}

void classify(const Model& model, Runners& runners, const Query& query, std::int32_t* classes) {
  forEachScored(model, runners, query, [classes](const MatrixView<const float>& scores, Index first) {
    writeClasses(scores, classes + first);
  });
}

Totals evaluate(const Model& model, Runners& runners, const Samples& samples, Selection selection,
                std::int32_t* predicted) {
  // Fixed shares, so that the sums repeat.
  const Index shares = runners.reserveForward(selection.count);
  std::array<Totals, ThreadPool::maxThreads> totals{};
  runners.pool().forEach(shares, runners.costOf(selection.count), [&](Index share, int) {
    Runner& runner = runners[share];
    runner.forEachBlock(selection.share(share, shares), [&](Selection block) {
      runner.load(samples, block);
      const MatrixView<const float> scores = forward(model, runner, block.count);
      if (predicted != nullptr) writeClasses(scores, predicted + (block.first - selection.first));
      Totals score = runner.score(scores.data, samples, block);
      if (!model.classifies() && !model.targetScaling.isBlurred())
        score.squaredError = errorAsPredicted(model, runner, scores, samples, block);
      totals[share] += score;
    });
  });
  for (Index share = 1; share < shares; ++share) totals[0] += totals[share];
  return totals[0];
}

}  // namespace modenet
