#include "modenet/network/training.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/network/inference.h"

namespace modenet {
namespace {

// A few milliseconds of work for each thread. A larger batch is taken in several rounds, so that an abort is prompt.
constexpr double multiplyAddsPerRound = 6e7;

// Reading the clock leaves wasm, so tiny steps do not each do it.
constexpr double multiplyAddsBetweenClockReads = 2e6;

constexpr double stepsAtFullDecay = 7000;

}  // namespace

Training::Training(Model& model, Runners& runners, Learner& learner, const Samples& samples, const Samples& validation,
                   FitOptions options, Optimizer defaultOptimizer)
    : model_(&model), runners_(&runners), learner_(&learner), samples_(samples), options_(std::move(options)) {
  const Architecture& architecture = model.architecture;
  const bool hasValidation = validation.targets != nullptr;
  options_.validate(hasValidation);
  requireLearnable(samples, architecture.spec());
  if (hasValidation) requireLearnable(validation, architecture.spec(), "validation.x", "validation.y");
  split(validation);
  if (options_.balanceClasses) balanceClasses();
  settings_ = resolve(options_, architecture, defaultOptimizer, training_.count, Regime::Fit);
  epochs_ = options_.epochs.value_or(defaultEpochs(training_.count, settings_));
  // Decay adds up over the steps, so a long run takes less of it at each.
  const double steps =
      static_cast<double>(epochs_) * static_cast<double>(divideRoundingUp(training_.count, settings_.batchSize));
  if (!options_.weightDecay) settings_.weightDecay *= std::min(1.0, stepsAtFullDecay / steps);
  const double perThread = std::max(1.0, multiplyAddsPerRound / (3 * forwardCost(architecture)));
  samplesPerRound_ = static_cast<Index>(perThread) * runners.pool().threads();

  if (options_.patience) bestWeights_.resize(model.weights.size());
  const Index mostEvaluated = std::min(samplesPerRound_, std::max(validation_.count, settings_.batchSize));
  runners.reserve(runners.sharesFor(mostEvaluated), mostEvaluated);
  learner.prepare(settings_);
  learner.interrupt();
  model.learnScaling(samples, training_, false);
}

void Training::split(const Samples& validation) {
  order_.resize(samples_.count);
  std::iota(order_.begin(), order_.end(), 0);
  training_ = {0, samples_.count, order_.data()};
  validationSamples_ = validation;
  validation_ = {0, validation.count};
  if (options_.validationFraction == 0) return;

  const Index held = std::max<Index>(1, std::lround(options_.validationFraction * static_cast<double>(samples_.count)));
  if (held >= samples_.count) {
    fail(ErrorKind::Value, {"validation is ", options_.validationFraction, ", which leaves none of the ",
                            samples_.count, " samples to train on."});
  }
  // By the model's seed alone, so that a later fit on the same data holds out the same samples.
  if (options_.shuffle) Random(learner_->seed()).shuffle(std::span(order_));
  training_.count -= held;
  validationSamples_ = samples_;
  validation_ = {training_.count, held, order_.data()};
}

void Training::balanceClasses() {
  const NetworkSpec& spec = model_->architecture.spec();
  if (!spec.classifies) fail(ErrorKind::Value, {"classWeights applies only to classifiers."});
  std::vector<Index> counts(spec.output[0]);
  for (Index i = 0; i < training_.count; ++i) ++counts[static_cast<Index>(samples_.targets[training_[i]])];
  const auto present = static_cast<float>(std::ssize(counts) - std::ranges::count(counts, 0));
  for (const Index count : counts) {
    options_.classWeights.push_back(static_cast<float>(training_.count) /
                                    (present * static_cast<float>(std::max<Index>(count, 1))));
  }
}

void Training::resume(Deadline deadline) {
  const double sampleCost = 3 * forwardCost(model_->architecture);
  double clockedAt = totals_.samples;
  while (learned_ < training_.count) {
    learnSome();
    if ((totals_.samples - clockedAt) * sampleCost < multiplyAddsBetweenClockReads) continue;
    if (deadline.passed()) return;
    clockedAt = totals_.samples;
  }
  while (validated_ < validation_.count) {
    validateSome();
    if (deadline.passed()) return;
  }
  endEpoch();
}

void Training::learnSome() {
  if (learned_ == 0 && options_.shuffle) Random(learner_->nextSeed()).shuffle(std::span(order_).first(training_.count));
  const Index batches = divideRoundingUp(training_.count, settings_.batchSize);
  const Index batch = learned_ / settings_.batchSize;
  const Index batchEnd = std::min(training_.count, (batch + 1) * settings_.batchSize);
  const Index count = std::min(batchEnd - learned_, samplesPerRound_);

  const double warmup = options_.warmup.value_or(settings_.optimizer == Optimizer::Kaczmarz ? 0 : 0.05);
  const double step = static_cast<double>(completedEpochs_) * static_cast<double>(batches) + static_cast<double>(batch);
  // A last batch of a sample or two must not take a full step.
  const double fullness =
      static_cast<double>(batchEnd - batch * settings_.batchSize) / static_cast<double>(settings_.batchSize);
  const double rateFactor = fullness * scheduleFactor(options_.schedule, warmup, step,
                                                      static_cast<double>(epochs_) * static_cast<double>(batches));

  const float* classWeights = options_.classWeights.empty() ? nullptr : options_.classWeights.data();
  const Totals totals = learner_->learn(samples_, training_.part(learned_, count), settings_, classWeights, rateFactor,
                                        learned_ + count == batchEnd);
  learned_ += count;
  epoch_.training += totals;
  totals_ += totals;
}

void Training::validateSome() {
  const Index count = std::min(validation_.count - validated_, samplesPerRound_);
  epoch_.validation += evaluate(*model_, *runners_, validationSamples_, validation_.part(validated_, count));
  validated_ += count;
}

void Training::endEpoch() {
  ++completedEpochs_;
  finished_ = completedEpochs_ == epochs_;
  if (finished_) learner_->confirm(samples_, training_.part(0, std::min(settings_.batchSize, samplesPerRound_)));
  if (options_.patience) {
    if (bestEpoch_ == 0 || epoch_.validation.loss < bestLoss_) {
      bestLoss_ = epoch_.validation.loss;
      bestEpoch_ = completedEpochs_;
      std::ranges::copy(model_->weights, bestWeights_.begin());
    }
    finished_ = finished_ || completedEpochs_ - bestEpoch_ >= *options_.patience;
    if (finished_) std::ranges::copy(bestWeights_, model_->weights.begin());
  }
  const double time = now();
  epoch_.seconds = time - std::exchange(epochStart_, time);
  lastEpoch_ = std::exchange(epoch_, {});
  learned_ = validated_ = 0;
}

}  // namespace modenet
