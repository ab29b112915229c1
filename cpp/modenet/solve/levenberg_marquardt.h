#pragma once

#include <cstdint>
#include <vector>

#include "modenet/core/thread_pool.h"
#include "modenet/solve/least_squares.h"

namespace modenet {

// Minimises a least-squares problem by damped Gauss-Newton steps.
//
// The valleys of a network's loss are narrow and curved, and a straight step soon leaves them. So a step may be
// corrected for what the linear model missed, with the same factorization (geodesic acceleration: Transtrum and Sethna,
// 2012, who use a finite difference where this uses the step that was just tried).
class LevenbergMarquardt {
 public:
  struct Options {
    Index maxIterations = 100;
    // It stops when loss < lossTolerance.
    double lossTolerance = 0;
    // Every `changeWindow` iterations, it stops if |loss − the loss at the last check| < changeTolerance·loss.
    double changeTolerance = 1e-6;
    Index changeWindow = 10;
    // The damping rises whenever a step fails. It stops when damping > maxDamping, since steps are then too short to
    // tell.
    double initialDamping = 1e-3;
    double maxDamping = 1e4;
    // Of one step. Each takes one more `pullBack` and `loss`.
    Index maxCorrections = 3;

    void validate() const;
  };

  enum class Stop : std::uint8_t { NotYet, SmallLoss, SmallChange, NoDescent, MaxIterations };

  struct Summary {
    Stop stop = Stop::NotYet;
    Index iterations = 0;  // those whose step failed count too
    double loss = 0;       // without the penalty
  };

  // The problem must outlive the solver.
  LevenbergMarquardt(LeastSquaresProblem& problem, std::vector<double> theta, const Options& options, ThreadPool& pool);

  // Does one piece of the work: a call of `linearize`, or one iteration.
  void step();
  // Does all of it.
  const Summary& solve();

  [[nodiscard]] bool finished() const { return summary_.stop != Stop::NotYet; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Summary& summary() const { return summary_; }
  [[nodiscard]] const std::vector<double>& theta() const { return theta_; }

 private:
  std::vector<double> buildSystem();
  double move(const std::vector<double>& slope);
  std::vector<double> missedBy(const std::vector<double>& next);
  Stop reasonToStop();

  LeastSquaresProblem* problem_;
  std::vector<double> theta_;
  Options options_;
  ThreadPool* pool_;
  const Tensor* sums_ = nullptr;  // at θ, once they are complete
  Tensor system_;
  double damping_;
  double lossAtCheck_ = 0;
  Summary summary_;
};

}  // namespace modenet
