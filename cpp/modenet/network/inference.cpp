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
  return {runner.forward(count, {}, helpers), count, model.architecture.output().size()};
}

using UseScores = std::function<void(const Runner& runner, const MatrixView<const float>& scores, Index first)>;

void forEachScored(const Model& model, Runners& runners, const Query& query, const UseScores& use) {
  const Samples& samples = query.samples;
  if (samples.count == 0) return;
  const Index shares = runners.reserveForward(samples.count);
  const Index size = runners[0].blockSize(divideRoundingUp(samples.count, shares));
  ThreadPool& pool = runners.pool();
  // Samples that are too few to share out may still be large enough to share their products.
  ThreadPool* helpers = shares == 1 && pool.threadsFor(runners.costOf(samples.count)) > 1 ? &pool : nullptr;
  InputPipeline(samples.count, query.fetch)
      .forEachRun(pool, shares, size, runners.costOf(samples.count), [&](Index first, Index count, Index share) {
        const Architecture& architecture = model.architecture;
        if (!runners[share].load(samples, {first, count})) {
          requireFiniteSamples(samples.inputs + first * architecture.input().size(), count, architecture.spec().input,
                               "x", query.first + first);
        }
        const MatrixView<const float> scores = forward(model, runners[share], count, helpers);
        if (!allFinite(scores.data, scores.rows * scores.cols)) {
          fail(ErrorKind::Value,
               {"x overflows float32 inside the network: it is far outside the range of the training data."});
        }
        use(runners[share], scores, first);
      });
}

// The squared error of the float32 outputs that `predict` gives, whose rounding is part of a very small error.
double errorAsPredicted(Runner& runner, const MatrixView<const float>& scores, const Samples& samples,
                        Selection block) {
  float* outputs = runner.outputGradient();
  runner.answer(scores.data, scores.rows, outputs);
  double sum = 0;
  for (Index s = 0; s < scores.rows; ++s)
    sum += squaredDistance(outputs + s * scores.cols, samples.targets + block[s] * scores.cols, scores.cols);
  return sum / static_cast<double>(scores.cols);
}

void writeClasses(const MatrixView<const float>& scores, std::int32_t* classes) {
  for (Index i = 0; i < scores.rows; ++i) classes[i] = bestClass(&scores(i, 0), scores.cols);
}

}  // namespace

void predict(const Model& model, Runners& runners, const Query& query, float* outputs) {
  forEachScored(model, runners, query,
                [outputs](const Runner& runner, const MatrixView<const float>& scores, Index first) {
                  runner.answer(scores.data, scores.rows, outputs + first * scores.cols);
                });
}

void predict(const Model& model, Runners& runners, const Query& query, double* outputs) {
  forEachScored(model, runners, query,
                [&model, outputs](const Runner&, const MatrixView<const float>& scores, Index first) {
                  for (Index s = 0; s < scores.rows; ++s)
                    model.targetScaling.invert(outputs + (first + s) * scores.cols, &scores(s, 0));
                });
}

void classify(const Model& model, Runners& runners, const Query& query, std::int32_t* classes) {
  forEachScored(model, runners, query, [classes](const Runner&, const MatrixView<const float>& scores, Index first) {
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
      if (!model.classifies() && (!model.targetScaling.isBlurred() || model.targetScaling.hasTransforms()))
        score.squaredError = errorAsPredicted(runner, scores, samples, block);
      totals[share] += score;
    });
  });
  for (Index share = 1; share < shares; ++share) totals[0] += totals[share];
  return totals[0];
}

}  // namespace modenet
