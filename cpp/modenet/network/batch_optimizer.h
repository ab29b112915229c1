#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "modenet/network/fit_options.h"
#include "modenet/network/runner.h"
#include "modenet/solve/preconditioned_adam.h"

namespace modenet {

// Trains a network on batches: it shares each among the threads, and gives their gradient to Adam or SGD.
class BatchOptimizer {
 public:
  explicit BatchOptimizer(Model& model);

  // Allocates all that batches of this size need.
  void reserve(Runners& runners, Index batchSize);

  // Starts a preconditioner if these settings call for one, and ends any other. It has its own running means, and lasts
  // for one fit, so it is no part of the state that is saved.
  void precondition(const StepSettings& settings);

  // Adds some samples of a batch to its gradient. A batch may take several calls.
  Totals accumulate(Runners& runners, const Samples& samples, Selection selection, const Objective& objective,
                    std::uint64_t seed);

  // Puts a factor on the gradient of the next step.
  void weigh(double weight) { weight_ = weight; }

  // Of the batch so far.
  [[nodiscard]] const Totals& totals() const { return batch_; }

  // Takes the step. Returns whether the new weights are finite.
  [[nodiscard]] bool apply(ThreadPool& pool, const StepSettings& settings, double rateFactor);

  // Drops a batch in progress.
  void interrupt();

  [[nodiscard]] GradientDescent<float>& descent() { return descent_; }

 private:
  [[nodiscard]] Index sharesFor(const ThreadPool& pool, Index samples) const;

  Model* model_;
  double sampleCost_;
  GradientDescent<float> descent_;
  std::optional<PreconditionedAdam> preconditioned_;
  std::vector<Totals> shareTotals_;
  Totals batch_;
  double weight_ = 1;
};

}  // namespace modenet
