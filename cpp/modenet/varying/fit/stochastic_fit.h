#pragma once

#include "modenet/core/random.h"
#include "modenet/solve/gradient_descent.h"
#include "modenet/varying/fit/site_fit.h"

namespace modenet {

// Adam on batches of a few rows from each of several sites, for classifiers and for models too large to factorize.
class StochasticFit final : public SiteFit {
 public:
  StochasticFit(const Problem& problem, Sites sites, std::vector<double> theta, const Settings& settings,
                ThreadPool& pool);

  void step() override;
  [[nodiscard]] bool finished() const override { return steps_ >= stepsToTake_; }
  [[nodiscard]] double fraction() const override {
    return static_cast<double>(steps_) / static_cast<double>(stepsToTake_);
  }
  [[nodiscard]] const std::vector<double>& theta() const override { return theta_; }
  // A running mean over the last batches.
  [[nodiscard]] double trainingLoss() const override { return loss_; }

 private:
  void addRegularization(double rows);

  std::vector<double> theta_;
  GradientDescent<double> descent_;
  Random random_;
  Sites pieces_;
  Index batchesPerPass_ = 1;
  Index steps_ = 0;
  Index stepsToTake_ = 1;
  double loss_ = 0;
  std::vector<double> penaltySlope_;
};

}  // namespace modenet
