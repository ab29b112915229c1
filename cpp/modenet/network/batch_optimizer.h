#pragma once

#include <cstdint>
#include <vector>

#include "modenet/network/fit_options.h"
#include "modenet/network/runner.h"
#include "modenet/solve/gradient_descent.h"

namespace modenet {

// Trains a network on batches: it shares each among the threads, and gives their gradient to Adam or SGD.
class BatchOptimizer {
 public:
  explicit BatchOptimizer(Model& model);

  // Allocates all that batches of this size need.
  void reserve(Runners& runners, Index batchSize);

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
  std::vector<Totals> shareTotals_;
  Totals batch_;
  double weight_ = 1;
};

}  // namespace modenet
