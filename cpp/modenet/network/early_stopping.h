#pragma once

#include <algorithm>

#include "modenet/network/runner.h"

namespace modenet {

// Decides from the losses of each epoch when a fit has stopped improving.
class EarlyStopping {
 public:
  EarlyStopping(Index patience, Index stepsPerEpoch)
      : patience_(patience), longestWait_(std::max(patience, divideRoundingUp(fewestSteps, stepsPerEpoch))) {}

  // Returns whether this epoch is the best so far.
  bool note(const Totals& training, const Totals& validation) {
    const bool isBest = ++epochs_ == 1 || validation.loss < bestLoss_;
    const bool diverge = validation.loss > lastValidation_ && training.loss < lastTraining_;
    overfitting_ = diverge && validation.samples >= fewestSamples ? overfitting_ + 1 : 0;
    lastTraining_ = training.loss;
    lastValidation_ = validation.loss;
    if (isBest) {
      bestLoss_ = validation.loss;
      bestEpoch_ = epochs_;
    }
    return isBest;
  }

  [[nodiscard]] bool shouldStop() const { return overfitting_ >= patience_ || epochs_ - bestEpoch_ >= longestWait_; }
  // Counted from 1.
  [[nodiscard]] Index bestEpoch() const { return bestEpoch_; }

 private:
  // On little data an epoch is a few steps, and a pause of some epochs is noise or a plateau on the way down. So the
  // wait is at least this long, unless enough validation samples show the two losses parting in every epoch.
  static constexpr Index fewestSteps = 400;
  static constexpr double fewestSamples = 100;

  Index patience_;
  Index longestWait_;
  Index epochs_ = 0;
  Index bestEpoch_ = 0;
  Index overfitting_ = 0;  // epochs in a row
  double bestLoss_ = 0;
  double lastTraining_ = 0;
  double lastValidation_ = 0;
};

}  // namespace modenet
