#include "modenet/network/learner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/core/set_up.h"
#include "modenet/network/inference.h"
#include "modenet/network/initial_weights.h"
#include "modenet/network/local_start.h"
#include "modenet/scaling/outliers.h"

namespace modenet {
namespace {

// The inverse of the loss's curvature in the outputs. For cross-entropy that is at least 2, and far more for the
// confident samples that most are. Smoothing guards against the others, and so does a rate that decays.
double onlineGain(const Architecture& architecture, const StepSettings& settings) {
  if (!architecture.spec().classifies) return static_cast<double>(architecture.output().size()) / 2;
  const double share = settings.regime == Regime::Fit ? 0.6 : 0.2;
  return std::max(2.0, share / std::max(1 - settings.smoothing, 0.05));
}

// The rule takes the network for linear along its step. Where few rectified units are on, that asks for a huge step,
// and the layers' growth then multiplies without bound. A trust region keeps it to where that picture holds.
double longestMove(const NetworkSpec& spec) {
  constexpr double trustRadius = 0.05;
  const auto rectifies = [](const LayerSpec& layer) {
    return layer.activation == Activation::Relu || layer.activation == Activation::LeakyRelu;
  };
  return spec.classifies && std::ranges::any_of(spec.layers, rectifies) ? trustRadius : HUGE_VAL;
}

double heaviestClass(const StepSettings& settings) {
  const std::vector<float>& weights = settings.objective.classWeights;
  return weights.empty() ? 1 : std::max(1.0F, std::ranges::max(weights));
}

// A stream that starts with a call of so many samples takes its scaling from all of them, as a fit does.
constexpr Index fewestForScaling = 64;

// Scaled inputs seldom have a larger square.
constexpr float usualSquare = 16;

// A live network may give fewer samples the same answer by chance.
constexpr Index fewestToProveDead = 16;

}  // namespace

MODENET_SET_UP void Learner::use(Optimizer optimizer) {
  if (optimizer_ == optimizer) return;
  optimizer_.reset();
  batch_.reset();
  online_.reset();
  if (optimizer == Optimizer::Kaczmarz) {
    online_.emplace(model_->architecture);
  } else {
    batch_.emplace(*model_);
  }
  optimizer_ = optimizer;
}

MODENET_SET_UP void Learner::prepare(const StepSettings& settings) {
  use(settings.optimizer);
  runners_->reserve(1, 1);
  if (!batch_) return;
  batch_->reserve(*runners_, settings.batchSize);
  batch_->precondition(settings);
  batch_->interrupt();
}

MODENET_SET_UP void Learner::suitScaling(const Samples& samples, Selection selection, Trim inputTrim) {
  rescaler_.suit(samples, selection, inputTrim, [&] {
    const std::vector<std::int32_t> probe = selection.picks(fewestForScaling);
    return evaluate(*model_, *runners_, samples, Selection::of(probe)).meanLoss() <
           Rescaler::goodLoss * model_->lossOfGuess();
  });
  guard_.forget();
  guard_.watch();
}

MODENET_SET_UP void Learner::suitStart(const Samples& samples, Selection probe) {
  // The Kaczmarz rule keeps the paper's random start.
  if (online_ || !startLocally(*model_, (*runners_)[0], samples, probe, seed_)) return;
  guard_.forget();
  guard_.watch();
}

MODENET_SET_UP Totals Learner::reviveIfDead(const Samples& samples, Selection probe) {
  const Architecture& architecture = model_->architecture;
  const Totals score = evaluate(*model_, *runners_, samples, probe);
  if (architecture.spec().layers.empty() || probe.count < fewestToProveDead ||
      2 * score.meanLoss() < model_->lossOfGuess())
    return score;
  Runner& runner = (*runners_)[0];
  const auto changes = [](std::vector<float>& last, const float* values, Index size) {
    const bool changed = !std::ranges::equal(last, std::span(values, size));
    last.assign(values, values + size);
    return changed;
  };
  std::vector<float> input;
  std::vector<float> output;
  Index ignored = 0;
  for (Index k = 0; k < probe.count; ++k) {
    runner.load(samples, probe.part(k, 1));
    const bool isNew = changes(input, runner.input(), architecture.input().size());
    const float* answer = runner.forward(1);
    if (!changes(output, answer, architecture.output().size()) && isNew) ++ignored;
    if (2 * (k + 1 - ignored) > probe.count) return score;
  }
  model_->weights = initialWeights(architecture, seed_);
  guard_.forget();
  guard_.watch();
  return evaluate(*model_, *runners_, samples, probe);
}

Totals Learner::learn(const Samples& samples, Selection selection, const StepSettings& settings, double rateFactor,
                      bool endsBatch) {
  guard_.watch();
  if (online_) return learnOnline(*online_, samples, selection, settings, rateFactor);
  BatchOptimizer* batch = batchOptimizer();
  const Totals totals = batch->accumulate(*runners_, samples, selection, settings.objective, nextSeed());
  if (!endsBatch) return totals;
  if (!guard_.passes(batch->totals(), heaviestClass(settings)) || !batch->apply(runners_->pool(), settings, rateFactor))
    diverge();
  return totals;
}

Totals Learner::learnOnline(OnlineRule& rule, const Samples& samples, Selection selection, const StepSettings& settings,
                            double rateFactor) {
  const Objective& objective = settings.objective;
  OnlineRule::Step step{settings.smoothing,
                        onlineGain(model_->architecture, settings) * settings.learningRate * rateFactor};
  step.longestMove = longestMove(model_->architecture.spec()) * settings.learningRate;
  Runner& runner = (*runners_)[0];
  Totals totals;
  for (Index i = 0; i < selection.count; ++i) {
    const Selection sample = selection.part(i, 1);
    step.dropout = {objective.dropout, nextSeed()};
    runner.load(samples, sample, objective, step.dropout.seed);
    Totals before;
    const double error =
        rule.learn(runner.pass(), runner.input(), model_->weights.data(), step, [&](const float* outputs) {
          const Totals score = runner.score(outputs, samples, sample, objective);
          if (before.samples == 0) before = score;
          return runner.outputGradient();
        });
    if (std::isnan(error) || !guard_.passes(before, heaviestClass(settings))) diverge();
    totals += before;
  }
  return totals;
}

Totals Learner::learnStream(const Samples& samples, const StepSettings& settings) {
  const Selection all{0, samples.count};
  const bool isKnown = rescaler_.isBlank() && samples.count >= fewestForScaling;
  std::vector<std::int32_t> outliers;
  if (isKnown && model_->classifies()) {
    suitScaling(samples, all, Trim::Tails);
  } else if (isKnown) {
    Outliers found(model_->inputsOf(samples, all), model_->targetsOf(samples, all),
                   model_->architecture.spec().isLinear());
    suitScaling(samples, Selection::of(found.others), found.inputTrim);
    outliers = std::move(found.rows);
  }

  const Index batches = divideRoundingUp(samples.count, settings.batchSize);
  Totals totals;
  for (Index index = 0; index < batches; ++index) {
    const Selection batch = all.share(index, batches);
    admitted_.clear();
    double leverage = 0;
    for (Index i = 0; i < batch.count; ++i) {
      const Rescaler::Outcome outcome = isKnown
                                            ? Rescaler::Outcome{false, std::ranges::binary_search(outliers, batch[i])}
                                            : rescaler_.follow(samples, batch[i]);
      if (outcome.rescaled) guard_.forget();
      if (outcome.isOutlier) {
        const Totals score = evaluate(*model_, *runners_, samples, batch.part(i, 1));
        rescaler_.noteLoss(score.loss);
        totals += score;
        ++totals.outliers;
      } else {
        admitted_.push_back(static_cast<std::int32_t>(batch[i]));
        leverage += std::max(1.0F, outcome.farthestInput * outcome.farthestInput / usualSquare);
      }
    }
    if (admitted_.empty()) continue;
    const Selection admitted = std::ssize(admitted_) == batch.count ? batch : Selection::of(admitted_);
    // Under a squared error, a plain gradient step grows with the square of the input. The other rules see to that.
    if (batch_ && settings.optimizer == Optimizer::Sgd) batch_->weigh(static_cast<double>(admitted.count) / leverage);
    const Totals before = learn(samples, admitted, settings, 1, true);
    for (Index i = 0; i < admitted.count; ++i) rescaler_.noteLoss(before.meanLoss() / model_->lossOfGuess());
    totals += before;
    // No later step may come to show what this one did.
    if (settings.isBold && index + 1 == batches) confirm(samples, admitted, before, settings);
  }
  return totals;
}

void Learner::confirm(const Samples& samples, Selection selection, const Totals& before, const StepSettings& settings) {
  Totals after = evaluate(*model_, *runners_, samples, selection);
  // Class weights trade the plain loss away on purpose.
  const std::vector<float>& weights = settings.objective.classWeights;
  if (!weights.empty() && std::ranges::max(weights) > 0)
    after.loss *= std::ranges::min(weights) / std::ranges::max(weights);
  if (guard_.isRuined(before, after)) diverge();
}

MODENET_SET_UP void Learner::diverge() {
  guard_.restore();
  if (const auto optimizer = std::exchange(optimizer_, std::nullopt)) use(*optimizer);
  fail(ErrorKind::Divergence, {"Learning diverged: the loss grew far past that of a guess. The model is back at "
                               "weights from before that. Lower the learning rate."});
}

}  // namespace modenet
