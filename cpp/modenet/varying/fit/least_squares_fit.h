#pragma once

#include "modenet/solve/levenberg_marquardt.h"
#include "modenet/varying/fit/normal_equations.h"
#include "modenet/varying/fit/site_fit.h"

namespace modenet {

// A regression's sites, as a problem for Levenberg-Marquardt. Its damping measures a step by how far it moves the
// weights over the whole range, and so treats cores and weighting functions alike, whatever their scales.
class LeastSquaresFit final : public SiteFit, private LeastSquaresProblem {
 public:
  LeastSquaresFit(const Problem& problem, Sites sites, std::vector<double> theta, const Settings& settings,
                  ThreadPool& pool);

  void step() override { solver_.step(); }
  [[nodiscard]] bool finished() const override { return solver_.finished(); }
  [[nodiscard]] double fraction() const override;
  [[nodiscard]] const std::vector<double>& theta() const override { return solver_.theta(); }
  [[nodiscard]] double trainingLoss() const override { return solver_.summary().loss; }

 private:
  [[nodiscard]] double rows() const override { return static_cast<double>(rowCount(sites_)); }
  double loss(const double* theta) override;
  const Tensor* linearize(const double* theta) override;
  void regularize(const State& state, double* slope, const MatrixView<double>& system) override;
  [[nodiscard]] double penalty(const double* theta) const override;
  void pullBack(const double* theta, double* result) override;

  LevenbergMarquardt solver_;
  NormalEquations equations_;
  Index sitesAdded_ = 0;
  Penalty::Strength strength_;
  GradientSum<double> gradient_;
  std::vector<double> outputSlopes_;  // ∂loss/∂outputs at the step that was last tried, if steps are corrected
};

}  // namespace modenet
