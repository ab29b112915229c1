#include "modenet/online/bilinear_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/copy.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {
namespace {

// The step then remembers about ten samples, which is enough to keep one noisy sample from setting it.
constexpr double defaultSmoothing = 0.9;
// Eq. 2 diverges when its rate is too high, and this is low for data of about unit size.
constexpr double defaultLearningRate = 1e-3;

BilinearModel::Options checked(BilinearModel::Options options) {
  if (options.rule == BilinearModel::Rule::Kaczmarz) {
    if (options.learningRate)
      fail(ErrorKind::Value, {"learningRate applies only to rule \"gradient\": \"kaczmarz\" finds its own."});
    const double smoothing = options.smoothing.emplace(options.smoothing.value_or(defaultSmoothing));
    requireValue(smoothing >= 0 && smoothing <= 1, "smoothing", smoothing, "from 0 to 1");
  } else {
    if (options.smoothing.value_or(0) != 0) fail(ErrorKind::Value, {"smoothing applies only to rule \"kaczmarz\"."});
    const double rate = options.learningRate.emplace(options.learningRate.value_or(defaultLearningRate));
    requireValue(rate > 0 && std::isfinite(rate), "learningRate", rate, "positive and finite");
  }
  return options;
}

}  // namespace

NetworkSpec BilinearModel::specOf(const Options& options) {
  for (const auto& [name, shape] : {std::pair{"input", &options.input}, std::pair{"output", &options.output}}) {
    if (shape->size() != 2) fail(ErrorKind::Shape, {name, " is ", describe(*shape), ", but it must be [rows, cols]."});
  }
  return {.input = options.input,
          .output = options.output,
          .head = Head::Bilinear,
          .headBias = false,
          .headActivation = options.activation};
}

BilinearModel::BilinearModel(Options options)
    : options_(checked(std::move(options))),
      architecture_(specOf(options_)),
      rule_(architecture_),
      passes_(1, {architecture_.footprint(), 1}),
      error_(architecture_.output().size()),
      weights_(architecture_.parameterCount()) {
  for (const WeightBlock& block : architecture_.blocks()) {
    const MatrixView<float> matrix{&weights_[block.offset], block.shape[0], block.shape[1]};
    for (Index i = 0; i < std::min(matrix.rows, matrix.cols); ++i) matrix(i, i) = 1;
  }
}

double BilinearModel::update(const float* x, const float* y, Index count) {
  requireLearnable({.count = count, .inputs = x, .targets = y}, architecture_.spec());
  const Index inputs = architecture_.input().size();
  const Index outputs = architecture_.output().size();
  const OnlineRule::Step step{.smoothing = options_.smoothing.value_or(0),
                              .gain = options_.learningRate.value_or(1),
                              .fixed = options_.rule == Rule::Gradient};
  double squaredError = 0;
  for (Index i = 0; i < count; ++i, x += inputs, y += outputs) {
    const double error = rule_.learn(passes_[0], x, weights_.data(), step, [&](const float* predicted) {
      addScaled(error_.data(), predicted, -1.0F, y, outputs);
      return error_.data();
    });
    if (std::isnan(error)) {
      fail(ErrorKind::Divergence, {"Learning diverged: a step overflowed. The model keeps its last finite weights. "
                                   "Lower the learning rate or raise the smoothing."});
    }
    squaredError += error * error;
    rebalance();
  }
  return std::sqrt(squaredError / static_cast<double>(count) / static_cast<double>(outputs));
}

// (c·A, B/c) is the same model, so noise lets the two wander apart in scale without bound. A power of two brings them
// back with no rounding, and the Kaczmarz rule then takes the very steps that it would have taken.
void BilinearModel::rebalance() {
  const WeightBlock& a = architecture_.blocks()[0];
  const WeightBlock& b = architecture_.blocks()[1];
  const double ratio = squaredNorm(&weights_[a.offset], a.size) / squaredNorm(&weights_[b.offset], b.size);
  // Of the squared norms. It is wide, so that a model near the limit is not rescaled back and forth.
  constexpr double tolerated = 64;
  if (!std::isnormal(ratio) || (ratio < tolerated && ratio > 1 / tolerated)) return;
  const int exponent = std::ilogb(ratio) / 4;
  scale(&weights_[a.offset], std::ldexp(1.0F, -exponent), a.size);
  scale(&weights_[b.offset], std::ldexp(1.0F, exponent), b.size);
  // ‖J·G‖² of each matrix grows with the fourth power of the other.
  rule_.memory()[0] = std::ldexp(rule_.memory()[0], 4 * exponent);
  rule_.memory()[1] = std::ldexp(rule_.memory()[1], -4 * exponent);
}

void BilinearModel::predictOn(Pass<float>& pass, const float* x, float* y) const {
  const Index outputs = architecture_.output().size();
  // Quicker than std::copy, which leaves wasm for a call into the engine.
  copyMatrix<float>({y, 1, outputs}, {pass.forward(rule_.operations(), {.weights = weights_.data()}, x), 1, outputs});
  if (!allFinite(y, outputs)) fail(ErrorKind::Divergence, {"The prediction grew past 3.4e38."});
}

void BilinearModel::predict(const float* x, float* y) {
  requireFiniteSamples(x, 1, options_.input, "x");
  predictOn(passes_[0], x, y);
}

void BilinearModel::predict(const Query& query, float* y, ThreadPool& pool) {
  const Samples& samples = query.samples;
  const Index inputs = architecture_.input().size();
  const double cost = architecture_.multiplyAdds() * static_cast<double>(samples.count);
  const Index shares = std::min<Index>(samples.count, pool.threadsFor(cost));
  while (std::ssize(passes_) < shares) passes_.emplace_back(architecture_.footprint(), 1);
  InputPipeline(samples.count, query.fetch)
      .forEachRun(pool, shares, architecture_.blockCapacity(), cost, [&](Index first, Index count, Index share) {
        for (Index i = first; i < first + count; ++i) {
          const float* x = samples.inputs.as<float>() + i * inputs;
          requireFiniteSamples(x, 1, options_.input, "x", query.first + i);
          predictOn(passes_[share], x, y + i * architecture_.output().size());
        }
      });
}

void BilinearModel::forecast(const float* x, Index steps, float* frames) {
  if (options_.input != options_.output) {
    fail(ErrorKind::Shape, {"forecast needs an output of the input's shape, but this model takes ",
                            describe(options_.input), " to ", describe(options_.output), "."});
  }
  requireFiniteSamples(x, 1, options_.input, "x");
  for (Index step = 0; step < steps; ++step, x = frames, frames += architecture_.output().size())
    predictOn(passes_[0], x, frames);
}

std::vector<NamedArray> BilinearModel::state() {
  const WeightBlock& a = architecture_.blocks()[0];
  const WeightBlock& b = architecture_.blocks()[1];
  return {{"a", a.shape, &weights_[a.offset]},
          {"b", b.shape, &weights_[b.offset]},
          {"memory", {2}, rule_.memory().data()},
          {"gate", {2}, rule_.gate().state().data()}};
}

}  // namespace modenet
