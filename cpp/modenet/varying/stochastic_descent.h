#pragma once

#include "modenet/core/random.h"
#include "modenet/varying/solver.h"

namespace modenet {

// Adam on batches of a few rows from each of several sites, for classifiers and for models too large to factorize.
class StochasticDescent final : public Solver {
 public:
  StochasticDescent(const Problem& problem, Sites sites, std::vector<double> theta, const SolverSettings& settings,
                    ThreadPool& pool);

  void step() override;

 private:
  Sites pieces_;
  Index batchesPerPass_ = 1;
  Index steps_ = 0;
  Index stepsToTake_ = 1;
  Random random_;
  Tensor gradients_;  // of each thread
  std::vector<double> prior_;
  Buffer<float> gradient_;
  Buffer<float> change_;
  Buffer<float> mean_;
  Buffer<float> variance_;
};

}  // namespace modenet
