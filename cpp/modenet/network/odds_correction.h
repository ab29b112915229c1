#pragma once

#include <vector>

#include "modenet/network/runner.h"

namespace modenet {

// A rare class has a large gradient in a few batches and none in the others. Adam damps just those, so the class comes
// out too improbable. This moves its bias in the head, by a Newton step on the cross-entropy, until its probabilities
// add up to its count in the training data.
class OddsCorrection {
 public:
  OddsCorrection() = default;
  // All memory is allocated here. The objective has the classes' shares, and must outlive it.
  OddsCorrection(const Model& model, const Objective& objective);

  [[nodiscard]] bool isNeeded() const { return !rare_.empty(); }

  void add(Runner& runner, const Samples& samples, Selection selection);
  // Once every training sample has been added.
  void apply(Model& model) const;

 private:
  struct RareClass {
    Index index;
    double slope = 0;
    double curvature = 0;
  };

  const Objective* objective_ = nullptr;
  std::vector<RareClass> rare_;
  std::vector<float> probabilities_;
};

}  // namespace modenet
