#pragma once

#include "modenet/network/runner.h"

namespace modenet {

// Notices when learning blows up, and goes back to weights that worked. A run grows for many steps before its loss
// shows it, so the last step's weights will not do: a copy counts as sound only once the steps after it went well.
class DivergenceGuard {
 public:
  explicit DivergenceGuard(Model& model) : model_(&model) {}

  // Takes the present weights as sound, unless it is watching already. Allocates the first time.
  void watch();
  // Call when the weights or scalings were changed from outside.
  void forget() { isWatching_ = false; }

  // Takes how a step's samples scored before it. `weight` is the largest factor on a sample's loss.
  // Returns whether learning may go on.
  [[nodiscard]] bool passes(const Totals& step, double weight);

  // Whether a loss has risen so far that the model is much worse than a guess.
  [[nodiscard]] bool isRuined(const Totals& before, const Totals& after) const;

  // Brings back the sound weights.
  void restore();

 private:
  Model* model_;
  bool isWatching_ = false;
  Buffer<float> sound_;
  Buffer<float> candidate_;
  Totals sinceCandidate_;
  Index steps_ = 0;  // since the candidate
  double firstLoss_ = 0;
  double bestLoss_ = 0;
};

}  // namespace modenet
