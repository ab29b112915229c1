#pragma once

#include <cstdint>
#include <optional>

#include "modenet/network/batch_optimizer.h"
#include "modenet/network/online_rule.h"

namespace modenet {

// Changes a model's weights with the optimizer in use, and keeps that optimizer's state from one call to the next.
class Learner {
 public:
  Learner(Model& model, Runners& runners, std::uint64_t seed) : model_(&model), runners_(&runners), seed_(seed) {}

  // Allocates all that these settings need. Another optimizer than the last starts afresh.
  void prepare(const StepSettings& settings);
  void use(Optimizer optimizer);

  // Learns from some samples of a batch, and steps if `endsBatch`. The online rule steps after every sample.
  Totals learn(const Samples& samples, Selection selection, const StepSettings& settings, const float* classWeights,
               double rateFactor, bool endsBatch);

  // Checks that the last step left weights that work on these samples.
  void confirm(const Samples& samples, Selection selection);

  // Call when the weights were changed from outside, or a batch is abandoned.
  void interrupt();

  // A new seed on every call.
  std::uint64_t nextSeed() { return Random(seed_, static_cast<std::uint64_t>(++draws_)).bits(); }
  [[nodiscard]] std::uint64_t seed() const { return seed_; }

  // The state, for saving.
  [[nodiscard]] std::optional<Optimizer> optimizer() const { return optimizer_; }
  [[nodiscard]] BatchOptimizer* batchOptimizer() { return batch_ ? &*batch_ : nullptr; }
  [[nodiscard]] OnlineRule* onlineRule() { return online_ ? &*online_ : nullptr; }
  double& draws() { return draws_; }

 private:
  Totals learnOnline(OnlineRule& rule, const Samples& samples, Selection selection, const Objective& objective,
                     OnlineRule::Step step);

  Model* model_;
  Runners* runners_;
  std::uint64_t seed_;
  double draws_ = 0;
  std::optional<Optimizer> optimizer_;
  std::optional<BatchOptimizer> batch_;
  std::optional<OnlineRule> online_;
};

}  // namespace modenet
