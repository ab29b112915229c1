#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "modenet/network/architecture.h"
#include "modenet/network/augmentation.h"

namespace modenet {

enum class Optimizer : std::uint8_t { Adam, Sgd, Kaczmarz };
enum class Schedule : std::uint8_t { Linear, Cosine, Constant };

// How to learn from a batch. What is left empty gets a default that suits the optimizer and the data.
struct StepOptions {
  std::optional<Optimizer> optimizer;
  std::optional<Index> batchSize;
  std::optional<double> learningRate;
  std::optional<double> momentum;
  std::optional<double> weightDecay;
  std::optional<double> smoothing;  // β of the Kaczmarz rule
  std::optional<Augmentation> augment;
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

// StepOptions, checked and with every default filled in.
struct StepSettings {
  Regime regime;
  Optimizer optimizer;
  Index batchSize;
  double learningRate;
  double momentum;
  double weightDecay;
  double smoothing;
  std::optional<Augmentation> augmentation;
  float dropout;
  float labelSmoothing;
};

StepSettings resolve(const StepOptions& options, const Architecture& architecture, Optimizer defaultOptimizer,
                     Index samples, Regime regime);

Index defaultEpochs(Index samples, const StepSettings& settings);

// The factor on the learning rate at `step` of `steps`.
double scheduleFactor(Schedule schedule, double warmup, double step, double steps);

}  // namespace modenet
