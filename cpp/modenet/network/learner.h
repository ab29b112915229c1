#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "modenet/network/batch_optimizer.h"
#include "modenet/network/divergence_guard.h"
#include "modenet/network/online_rule.h"
#include "modenet/network/rescaler.h"

namespace modenet {

// Changes a model's weights with the optimizer in use, and keeps that optimizer's state from one call to the next.
// When learning blows up, it goes back to weights that worked and throws a DivergenceError.
class Learner {
 public:
  Learner(Model& model, Runners& runners, std::uint64_t seed)
      : model_(&model), runners_(&runners), seed_(seed), rescaler_(model), guard_(model) {}

  // Allocates all that these settings need, and drops any batch that was abandoned.
  // Another optimizer than the last starts afresh.
  void prepare(const StepSettings& settings);
  void use(Optimizer optimizer);

  // Makes the scalings suit the data of a fit.
  void suitScaling(const Samples& samples, Selection selection, Trim inputTrim);

  // Gives an untrained network first weights that suit these samples.
  void suitStart(const Samples& samples, Selection probe);

  // Too high a rate can switch off every unit of a layer, and no gradient passes it after that. A network that gives
  // most of these samples one answer, and a poor one, has nothing to lose, so it starts again from new weights.
  // Returns the probe's score under the weights that it leaves.
  Totals reviveIfDead(const Samples& samples, Selection probe);

  // Learns from some samples of a batch, and steps if `endsBatch`. The online rule steps after every sample.
  Totals learn(const Samples& samples, Selection selection, const StepSettings& settings, double rateFactor,
               bool endsBatch);

  // Learns from the next samples of a stream, which the scalings follow. Counts those that it sets aside.
  Totals learnStream(const Samples& samples, const StepSettings& settings);

  // Checks that these samples, which scored `before`, have not been ruined by the steps since.
  void confirm(const Samples& samples, Selection selection, const Totals& before, const StepSettings& settings);

  // Call when the weights were changed from outside.
  void noteNewWeights() { guard_.forget(); }

  // A new seed on every call.
  std::uint64_t nextSeed() { return Random(seed_, static_cast<std::uint64_t>(++draws_)).bits(); }
  [[nodiscard]] std::uint64_t seed() const { return seed_; }

  // The state, for saving.
  [[nodiscard]] std::optional<Optimizer> optimizer() const { return optimizer_; }
  [[nodiscard]] BatchOptimizer* batchOptimizer() { return batch_ ? &*batch_ : nullptr; }
  [[nodiscard]] OnlineRule* onlineRule() { return online_ ? &*online_ : nullptr; }
  [[nodiscard]] Rescaler& rescaler() { return rescaler_; }
  double& draws() { return draws_; }

 private:
  Totals learnOnline(OnlineRule& rule, const Samples& samples, Selection selection, const StepSettings& settings,
                     double rateFactor);
  [[noreturn]] void diverge();

  Model* model_;
  Runners* runners_;
  std::uint64_t seed_;
  double draws_ = 0;
  std::optional<Optimizer> optimizer_;
  std::optional<BatchOptimizer> batch_;
  std::optional<OnlineRule> online_;
  Rescaler rescaler_;
  DivergenceGuard guard_;
  std::vector<std::int32_t> admitted_;  // of a stream's batch
};

}  // namespace modenet
