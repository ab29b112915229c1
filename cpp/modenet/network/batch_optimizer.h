#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "modenet/network/fit_options.h"
#include "modenet/network/runner.h"

namespace modenet {

// AdamW and SGD with momentum. Each thread sums the gradient of its share of a batch; then each adds up all the
// threads' sums for its share of the weights, and updates those. No part of a step that grows with the network is
// serial.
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

  [[nodiscard]] std::span<float> mean() { return mean_; }
  [[nodiscard]] std::span<float> variance() { return variance_; }
  // Since the moments were zero.
  double& steps() { return steps_; }

 private:
  struct alignas(cacheLineBytes) Share {
    Buffer<float> gradient;
    Totals totals;
    bool finite = true;
  };

  [[nodiscard]] Index sharesFor(const ThreadPool& pool, Index samples) const;
  bool updateWeights(Index begin, Index end, const StepSettings& settings, double rate, double correction);

  Model* model_;
  double sampleCost_;
  std::vector<Share> shares_;
  Index sharesInBatch_ = 0;
  Totals batch_;
  double weight_ = 1;
  Buffer<float> mean_;
  Buffer<float> variance_;
  double steps_ = 0;
};

}  // namespace modenet
