#include "modenet/network/training.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/network/holdout.h"
#include "modenet/network/inference.h"
#include "modenet/scaling/outliers.h"

namespace modenet {
namespace {

// A few milliseconds of work for each thread. A larger batch is taken in several rounds, so that an abort is prompt.
constexpr double multiplyAddsPerRound = 6e7;

// Reading the clock leaves wasm, so tiny steps do not each do it.
constexpr double multiplyAddsBetweenClockReads = 2e6;

constexpr double stepsAtFullDecay = 7000;

// While each class has this much of an even share, even label smoothing inflates none by more than its own size.
constexpr double leastOfEvenShare = 0.5;

// Enough samples to show that weights are ruined. Large ones are fewer, so that a short fit is not slowed.
constexpr Index largestProbe = 64;
constexpr Index smallestProbe = 16;
constexpr Index valuesToProbe = 1 << 16;

}  // namespace

Training::Training(Model& model, Runners& runners, Learner& learner, const Samples& samples, const Samples& validation,
                   FitOptions options, Optimizer defaultOptimizer)
    : model_(&model), runners_(&runners), learner_(&learner), samples_(samples), options_(std::move(options)) {
  const Architecture& architecture = model.architecture;
  const bool hasValidation = !validation.targets.empty();
  options_.validate(hasValidation);
  requireLearnable(samples, architecture.spec());
  if (hasValidation) requireLearnable(validation, architecture.spec(), "validation.x", "validation.y");
  const Trim inputTrim = split(validation);
  settings_ = resolve(options_, architecture, defaultOptimizer, training_.count, Regime::Fit);
  weighClasses();
  epochs_ = options_.epochs.value_or(defaultEpochs(training_.count, settings_));
  // Decay adds up over the steps, so a long run takes less of it at each.
  const double steps =
      static_cast<double>(epochs_) * static_cast<double>(divideRoundingUp(training_.count, settings_.batchSize));
  if (!options_.weightDecay) settings_.weightDecay *= std::min(1.0, stepsAtFullDecay / steps);
  const double perThread = std::max(1.0, multiplyAddsPerRound / (3 * architecture.forwardCost()));
  samplesPerRound_ = static_cast<Index>(perThread) * runners.pool().threads();

  if (options_.patience) {
    stopping_.emplace(*options_.patience, divideRoundingUp(training_.count, settings_.batchSize));
    bestWeights_.resize(model.weights.size());
  }
  const Index mostEvaluated = std::min(samplesPerRound_, std::max(validation_.count, samples.count));
  runners.reserve(runners.sharesFor(mostEvaluated), mostEvaluated);
  learner.prepare(settings_);
  probe_ = training_.picks(std::min(
      {model.inputsOf(samples, training_).affordable(valuesToProbe, smallestProbe), largestProbe, samplesPerRound_}));
  learner.suitScaling(samples, training_, inputTrim);
  learner.suitStart(samples, Selection::of(probe_));
  probeAtStart_ = learner.reviveIfDead(samples, Selection::of(probe_));
  idleInputs_ = IdleInputs(model, samples, training_, samplesPerRound_);
  odds_ = OddsCorrection(model, settings_.objective);
}

// Sets the outliers and the validation samples aside. Returns how to trim the inputs for their scaling.
Trim Training::split(const Samples& validation) {
  const NetworkSpec& spec = model_->architecture.spec();
  const auto outliersOf = [&](const Samples& samples) {
    const Selection all{0, samples.count};
    return Outliers(model_->inputsOf(samples, all), model_->targetsOf(samples, all), spec.isLinear());
  };
  Trim inputTrim = Trim::Tails;
  validationSamples_ = validation;
  validation_ = {0, validation.count};
  if (spec.classifies) {
    order_.resize(samples_.count);
    std::iota(order_.begin(), order_.end(), 0);
  } else {
    Outliers found = outliersOf(samples_);
    order_ = std::move(found.others);
    outliers_ = std::move(found.rows);
    inputTrim = found.inputTrim;
    if (validation.count > 0) validationOrder_ = outliersOf(validation).others;
    validation_ = Selection::of(validationOrder_);
  }
  Index held = 0;
  if (options_.validationFraction > 0) {
    // By the model's seed alone, so that a later fit on the same data holds out the same samples.
    held = holdOut(order_, options_.validationFraction, spec.classifies ? samples_.targets : Values(), spec.output[0],
                   options_.shuffle ? std::optional(learner_->seed()) : std::nullopt);
    validationSamples_ = samples_;
    validation_ = {std::ssize(order_) - held, held, order_.data()};
  }
  training_ = {0, std::ssize(order_) - held, order_.data()};
  return inputTrim;
}

void Training::weighClasses() {
  const NetworkSpec& spec = model_->architecture.spec();
  if (!spec.classifies) {
    if (options_.balanceClasses) fail(ErrorKind::Value, {"classWeights applies only to classifiers."});
    return;
  }
  std::vector<double> counts(spec.output[0]);
  for (Index i = 0; i < training_.count; ++i) ++counts[static_cast<Index>(samples_.targets[training_[i]])];
  const auto present = static_cast<double>(std::ssize(counts) - std::ranges::count(counts, 0));
  Objective& objective = settings_.objective;
  double total = 0;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    if (options_.balanceClasses) {
      objective.classWeights.push_back(
          static_cast<float>(static_cast<double>(training_.count) / (present * std::max(counts[k], 1.0))));
    }
    if (!objective.classWeights.empty()) counts[k] *= objective.classWeights[k];
    total += counts[k];
  }
  if (total == 0) fail(ErrorKind::Value, {"classWeights is 0 for every class in y, so there is nothing to learn."});
  if (std::ranges::min(counts) * static_cast<double>(counts.size()) >= leastOfEvenShare * total) return;
  for (const double count : counts) objective.classShares.push_back(static_cast<float>(count / total));
}

void Training::resume(Deadline deadline) {
  if (hasLearned_) return finish(deadline);
  const double sampleCost = 3 * model_->architecture.forwardCost();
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
  if (hasLearned_) finish(deadline);
}

void Training::finish(Deadline deadline) {
  while (odds_.isNeeded() && corrected_ < training_.count) {
    const Index count = std::min(training_.count - corrected_, samplesPerRound_);
    odds_.add((*runners_)[0], samples_, training_.part(corrected_, count));
    corrected_ += count;
    if (deadline.passed()) return;
  }
  odds_.apply(*model_);
  learner_->confirm(samples_, Selection::of(probe_), probeAtStart_, settings_);
  learner_->noteNewWeights();
  idleInputs_.mark(*model_, *runners_);
  finished_ = true;
}

void Training::learnSome() {
  if (learned_ == 0 && options_.shuffle) Random(learner_->nextSeed()).shuffle(std::span(order_).first(training_.count));
  const Index batches = divideRoundingUp(training_.count, settings_.batchSize);
  const Index batch = learned_ / settings_.batchSize;
  const Index batchEnd = std::min(training_.count, (batch + 1) * settings_.batchSize);
  const Index count = std::min(batchEnd - learned_, samplesPerRound_);

  const double warmup = options_.warmup.value_or(settings_.optimizer == Optimizer::Kaczmarz ? 0 : usualWarmup);
  const double step = static_cast<double>(completedEpochs_) * static_cast<double>(batches) + static_cast<double>(batch);
  // A last batch of a sample or two must not take a full step.
  const double fullness =
      static_cast<double>(batchEnd - batch * settings_.batchSize) / static_cast<double>(settings_.batchSize);
  const double rateFactor = fullness * scheduleFactor(options_.schedule, warmup, step,
                                                      static_cast<double>(epochs_) * static_cast<double>(batches));

  const Totals totals =
      learner_->learn(samples_, training_.part(learned_, count), settings_, rateFactor, learned_ + count == batchEnd);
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
  hasLearned_ = completedEpochs_ == epochs_;
  if (stopping_) {
    if (stopping_->note(epoch_.training, epoch_.validation)) std::ranges::copy(model_->weights, bestWeights_.begin());
    hasLearned_ = hasLearned_ || stopping_->shouldStop();
    if (hasLearned_) std::ranges::copy(bestWeights_, model_->weights.begin());
  }
  const double time = now();
  epoch_.seconds = time - std::exchange(epochStart_, time);
  lastEpoch_ = std::exchange(epoch_, {});
  learned_ = validated_ = 0;
}

}  // namespace modenet
