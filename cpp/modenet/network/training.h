#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "modenet/core/deadline.h"
#include "modenet/network/early_stopping.h"
#include "modenet/network/idle_inputs.h"
#include "modenet/network/learner.h"
#include "modenet/network/odds_correction.h"

namespace modenet {

struct EpochRecord {
  Totals training;    // each sample as it was scored just before it was learned from
  Totals validation;  // after the epoch
  double seconds = 0;
};

// One call of fit, as a job that can be resumed. Once it is made, it allocates nothing.
class Training {
 public:
  // Checks everything before it changes the model. The samples must outlive it; `validation` may be empty.
  Training(Model& model, Runners& runners, Learner& learner, const Samples& samples, const Samples& validation,
           FitOptions options, Optimizer defaultOptimizer);

  // Works until the deadline or the end of an epoch.
  void resume(Deadline deadline);

  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] bool classifies() const { return model_->architecture.spec().classifies; }
  [[nodiscard]] const StepSettings& settings() const { return settings_; }
  [[nodiscard]] Index epochs() const { return epochs_; }
  [[nodiscard]] Index completedEpochs() const { return completedEpochs_; }
  [[nodiscard]] const EpochRecord& lastEpoch() const { return lastEpoch_; }
  // With patience, the epoch whose weights the model ends with, counted from 1.
  [[nodiscard]] Index bestEpoch() const { return stopping_ ? stopping_->bestEpoch() : 0; }
  [[nodiscard]] Index samplesPerEpoch() const { return training_.count; }
  // The training samples that are not learned from, in rising order.
  [[nodiscard]] const std::vector<std::int32_t>& outliers() const { return outliers_; }
  // Over all that has been learned from so far.
  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  Trim split(const Samples& validation);
  void weighClasses();
  void learnSome();
  void validateSome();
  void endEpoch();
  void finish(Deadline deadline);

  Model* model_;
  Runners* runners_;
  Learner* learner_;
  Samples samples_;
  Samples validationSamples_;
  FitOptions options_;
  StepSettings settings_{};
  Index epochs_ = 0;
  std::vector<std::int32_t> order_;
  std::vector<std::int32_t> validationOrder_;
  std::vector<std::int32_t> outliers_;
  Selection training_;
  Selection validation_;
  Index samplesPerRound_ = 1;
  // Some training samples, and how they scored at the start, to check the result by.
  std::vector<std::int32_t> probe_;
  Totals probeAtStart_;
  IdleInputs idleInputs_;
  OddsCorrection odds_;

  Index learned_ = 0;  // in this epoch
  Index validated_ = 0;
  Index completedEpochs_ = 0;
  bool hasLearned_ = false;  // all the epochs are over
  Index corrected_ = 0;
  bool finished_ = false;
  double epochStart_ = now();
  EpochRecord epoch_;
  EpochRecord lastEpoch_;
  Totals totals_;

  Buffer<float> bestWeights_;
  std::optional<EarlyStopping> stopping_;
};

}  // namespace modenet
