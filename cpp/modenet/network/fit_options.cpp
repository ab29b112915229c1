#include "modenet/network/fit_options.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/error.h"

namespace modenet {
namespace {

void requireShare(std::string_view name, double value) {
  requireValue(value >= 0 && value < 1, name, value, "at least 0 and below 1");
}

void requireApplies(bool given, bool applies, std::string_view name, std::string_view where) {
  if (given && !applies) fail(ErrorKind::Value, {name, " applies only to ", where, "."});
}

void validate(const StepOptions& options, const NetworkSpec& spec, Optimizer optimizer) {
  const bool online = optimizer == Optimizer::Kaczmarz;
  const auto batchSize = static_cast<double>(options.batchSize.value_or(1));
  requireValue(batchSize >= 1, "batchSize", batchSize, "at least 1");
  requireValue(!online || batchSize == 1, "batchSize", batchSize,
               "1 for \"kaczmarz\", which learns one sample at a time");
  const double rate = options.learningRate.value_or(1);
  requireValue(rate > 0 && std::isfinite(rate), "learningRate", rate, "positive and finite");
  requireShare("momentum", options.momentum.value_or(0));
  const double decay = options.weightDecay.value_or(0);
  requireValue(decay >= 0 && std::isfinite(decay), "weightDecay", decay, "finite and at least 0");
  const double smoothing = options.smoothing.value_or(0);
  requireValue(smoothing >= 0 && smoothing <= 1, "smoothing", smoothing, "from 0 to 1");
  requireShare("dropout", options.dropout.value_or(0));
  requireShare("labelSmoothing", options.labelSmoothing.value_or(0));
  requireApplies(options.smoothing.has_value(), online, "smoothing", "optimizer \"kaczmarz\"");
  requireApplies(options.momentum.has_value(), !online, "momentum", "optimizers \"adam\" and \"sgd\"");
  requireApplies(options.weightDecay.has_value(), !online, "weightDecay", "optimizers \"adam\" and \"sgd\"");
  requireApplies(options.labelSmoothing.has_value(), spec.classifies, "labelSmoothing", "classifiers");
  requireApplies(!options.classWeights.empty(), spec.classifies, "classWeights", "classifiers");
  if (options.classWeights.empty()) return;
  if (std::ssize(options.classWeights) != spec.output[0]) {
    fail(ErrorKind::Shape,
         {"classWeights has ", options.classWeights.size(), " values, but there are ", spec.output[0], " classes."});
  }
  for (const float weight : options.classWeights) {
    requireValue(weight >= 0 && std::isfinite(weight), "A value of classWeights", weight, "finite and at least 0");
  }
}

// Noisier gradients want smaller steps, and so does a stream, whose rate never decays.
double usualRate(Optimizer optimizer, Index batchSize, Regime regime) {
  if (optimizer == Optimizer::Kaczmarz) return 1;
  const double batches = static_cast<double>(batchSize) / 64;
  const double rate =
      optimizer == Optimizer::Adam ? 0.02 * std::sqrt(std::min(batches, 2.0)) : 0.1 * std::min(batches, 1.0);
  return regime == Regime::Stream ? rate / 5 : rate;
}

}  // namespace

void FitOptions::validate(bool hasValidation) const {
  requireValue(epochs.value_or(1) >= 1, "epochs", static_cast<double>(epochs.value_or(1)), "at least 1");
  requireShare("warmup", warmup.value_or(0));
  requireShare("validation", validationFraction);
  requireValue(patience.value_or(1) >= 1, "patience", static_cast<double>(patience.value_or(1)), "at least 1");
  requireApplies(patience.has_value(), hasValidation || validationFraction > 0, "patience", "a fit with validation");
}

StepSettings resolve(const StepOptions& options, const Architecture& architecture, Optimizer defaultOptimizer,
                     Index samples, Regime regime) {
  const Optimizer optimizer = options.optimizer.value_or(defaultOptimizer);
  validate(options, architecture.spec(), optimizer);
  const bool online = optimizer == Optimizer::Kaczmarz;
  const bool stream = regime == Regime::Stream;
  const Index usualBatch = online ? 1 : samples >= 4096 ? 64 : samples >= 1024 || stream ? 32 : 16;
  const Index batchSize = std::min(options.batchSize.value_or(usualBatch), samples);
  const bool regularises = architecture.spec().classifies && !online && !stream;
  return {
      .regime = regime,
      .optimizer = optimizer,
      .batchSize = batchSize,
      .learningRate = options.learningRate.value_or(usualRate(optimizer, batchSize, regime)),
      .momentum = options.momentum.value_or(0.9),
      .weightDecay =
          options.weightDecay.value_or(optimizer == Optimizer::Adam && !stream ? (regularises ? 0.1 : 0.01) : 0),
      .precondition = stream ? false : options.precondition,
      .smoothing = options.smoothing.value_or(0.95),
      .objective = {options.augment.transform(
                        [&](const auto& augment) { return Augmentation(augment, architecture.spec()); }),
                    static_cast<float>(options.dropout.value_or(0)),
                    static_cast<float>(options.labelSmoothing.value_or(regularises ? 0.02 : 0)), options.classWeights},
      .isBold = options.learningRate.value_or(0) > usualRate(optimizer, batchSize, Regime::Fit)};
}

Index defaultEpochs(Index samples, const StepSettings& settings) {
  // About the same number of steps for any size of data.
  constexpr Index steps = 1800;
  if (settings.optimizer == Optimizer::Kaczmarz) return std::clamp<Index>(divideRoundingUp(150'000, samples), 1, 30);
  return std::clamp<Index>(divideRoundingUp(steps * std::clamp<Index>(settings.batchSize, 16, 64), samples), 1, 300);
}

}  // namespace modenet
