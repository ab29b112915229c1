#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "modenet/core/deadline.h"
#include "modenet/network/learner.h"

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
  [[nodiscard]] Index bestEpoch() const { return bestEpoch_; }
  [[nodiscard]] Index samplesPerEpoch() const { return training_.count; }
  // Over all that has been learned from so far.
  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  void split(const Samples& validation);
  void balanceClasses();
  void learnSome();
  void validateSome();
  void endEpoch();

  Model* model_;
  Runners* runners_;
  Learner* learner_;
  Samples samples_;
  Samples validationSamples_;
  FitOptions options_;
  StepSettings settings_{};
  Index epochs_ = 0;
  std::vector<std::int32_t> order_;
  Selection training_;
  Selection validation_;
  Index samplesPerRound_ = 1;

  Index learned_ = 0;  // in this epoch
  Index validated_ = 0;
  Index completedEpochs_ = 0;
  bool finished_ = false;
  double epochStart_ = now();
  EpochRecord epoch_;
  EpochRecord lastEpoch_;
  Totals totals_;

  Buffer<float> bestWeights_;
  double bestLoss_ = 0;
  Index bestEpoch_ = 0;
};

}  // namespace modenet
