#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "modenet/network/architecture.h"
#include "modenet/network/augmentation.h"
#include "modenet/solve/schedule.h"

namespace modenet {

enum class Optimizer : std::uint8_t { Adam, Sgd, Kaczmarz };

// How to learn from a batch. What is left empty gets a default that suits the optimizer and the data.
struct StepOptions {
  std::optional<Optimizer> optimizer;
  std::optional<Index> batchSize;
  std::optional<double> learningRate;
  std::optional<double> momentum;
  std::optional<double> weightDecay;
  std::optional<bool> precondition;  // a stream never does
  std::optional<double> smoothing;   // β of the Kaczmarz rule
  std::optional<AugmentOptions> augment;
  std::optional<double> dropout;
  std::optional<double> labelSmoothing;
  std::vector<float> classWeights;
};

struct FitOptions : StepOptions {
  std::optional<Index> epochs;
  Schedule schedule = Schedule::Linear;
  std::optional<double> warmup;  // as a share of all the steps
  bool shuffle = true;
  bool balanceClasses = false;
  double validationFraction = 0;
  std::optional<Index> patience;

  void validate(bool hasValidation) const;
};

enum class Regime : std::uint8_t { Fit, Stream };

// What training does to samples and targets, beyond what evaluation does.
struct Objective {
  std::optional<Augmentation> augmentation;
  float dropout = 0;
  float labelSmoothing = 0;
  std::vector<float> classWeights;  // empty if all are 1
  std::vector<float> classShares;   // of the training data, by weight; empty if they are unknown or near even
};

// StepOptions, checked and with every default filled in.
struct StepSettings {
  Regime regime;
  Optimizer optimizer;
  Index batchSize;
  double learningRate;
  double momentum;
  double weightDecay;
  std::optional<bool> precondition;  // empty leaves it to the cost
  double smoothing;
  Objective objective;
  // The user has raised the rate above the default, so that a single step may do harm.
  bool isBold;
};

StepSettings resolve(const StepOptions& options, const Architecture& architecture, Optimizer defaultOptimizer,
                     Index samples, Regime regime);

Index defaultEpochs(Index samples, const StepSettings& settings);

}  // namespace modenet
