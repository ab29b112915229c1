#include "modenet/network/learner.h"

#include <algorithm>

#include "modenet/network/inference.h"

namespace modenet {
namespace {

// The inverse of the loss's curvature in the outputs. For cross-entropy that is at least 2, and far more for the
// confident samples that most are. Smoothing guards against the others, and so does a rate that decays.
double onlineGain(const Architecture& architecture, const StepSettings& settings) {
  if (!architecture.spec().classifies) return static_cast<double>(architecture.output().size()) / 2;
  const double share = settings.regime == Regime::Fit ? 0.6 : 0.2;
  return std::max(2.0, share / std::max(1 - settings.smoothing, 0.05));
}

}  // namespace

void Learner::use(Optimizer optimizer) {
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

void Learner::prepare(const StepSettings& settings) {
  use(settings.optimizer);
  runners_->reserve(1, 1);
  if (batch_) batch_->reserve(*runners_, settings.batchSize);
}

Totals Learner::learn(const Samples& samples, Selection selection, const StepSettings& settings,
                      const float* classWeights, double rateFactor, bool endsBatch) {
  const Objective objective{settings.augmentation, settings.dropout, settings.labelSmoothing, classWeights};
  Totals totals;
  if (online_) {
    const double gain = onlineGain(model_->architecture, settings);
    totals = learnOnline(*online_, samples, selection, objective,
                         {settings.smoothing, gain * settings.learningRate * rateFactor});
  } else if (BatchOptimizer* batch = batchOptimizer()) {
    totals = batch->accumulate(*runners_, samples, selection, objective, nextSeed());
    if (endsBatch) batch->apply(runners_->pool(), settings, rateFactor);
  }
  return totals;
}

Totals Learner::learnOnline(OnlineRule& rule, const Samples& samples, Selection selection, const Objective& objective,
                            OnlineRule::Step step) {
  Runner& runner = (*runners_)[0];
  Totals totals;
  for (Index i = 0; i < selection.count; ++i) {
    const Selection sample = selection.part(i, 1);
    step.dropout = {objective.dropout, nextSeed()};
    runner.load(samples, sample, objective, step.dropout.seed);
    bool beforeLearning = true;
    rule.learn(runner.pass(), model_->weights.data(), step, [&](const float* outputs) {
      const Totals score = runner.score(outputs, samples, sample, objective);
      if (beforeLearning) totals += score;
      beforeLearning = false;
    });
  }
  return totals;
}

void Learner::confirm(const Samples& samples, Selection selection) {
  if (batch_) batch_->requireBounded(evaluate(*model_, *runners_, samples, selection));
}

void Learner::interrupt() {
  if (batch_) batch_->interrupt();
}

}  // namespace modenet
