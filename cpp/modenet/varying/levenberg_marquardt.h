#pragma once

#include "modenet/varying/normal_equations.h"
#include "modenet/varying/solver.h"

namespace modenet {

// Damped Gauss-Newton steps. The damping measures a step by how far it moves the weights over the whole range,
// and so treats cores and weighting functions alike, whatever their scales.
class LevenbergMarquardt final : public Solver {
 public:
  LevenbergMarquardt(const Problem& problem, Sites sites, std::vector<double> theta, const SolverSettings& settings,
                     ThreadPool& pool);

  void step() override;

 private:
  // Returns half the gradient.
  std::vector<double> buildSystem(Penalty::Strength strength);
  // Returns the decrease as a share of the one promised, or 0 if θ stays.
  double move(const std::vector<double>& slope, Penalty::Strength strength);
  [[nodiscard]] std::vector<double> curvatureOf(const std::vector<double>& next);
  [[nodiscard]] double regularisation(const std::vector<double>& theta, Penalty::Strength strength) const;

  NormalEquations equations_;
  Index sitesAdded_ = 0;
  Tensor system_;
  Tensor gradients_;                  // of each thread
  std::vector<double> outputSlopes_;  // at the step that was last tried
  double damping_ = 1e-3;
  Index iterations_ = 0;
  double lossAtCheck_ = 0;
};

}  // namespace modenet
