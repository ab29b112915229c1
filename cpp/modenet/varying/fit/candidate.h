#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "modenet/varying/varying_model.h"

namespace modenet {

// One of the models that a fit tries.
struct Candidate {
  std::shared_ptr<Model> local;  // null for no model
  std::vector<TensorProduct> layers;
  double smoothness = 1;
  double trainingLoss = 0;
  std::optional<double> validationLoss;  // on the held-out sites, if there are any

  // Whether this is to replace `best`: if its held-out loss is below `margin` times the other's.
  [[nodiscard]] bool beats(const Candidate& best, double margin) const {
    // The held-out loss comes from few points. A model that halves the training loss, which fitting noise cannot do at
    // these sizes, need only not be clearly worse there.
    constexpr double clearly = 2;
    if (clearly * trainingLoss < best.trainingLoss) margin = clearly;
    return !best.local || validationLoss.value_or(HUGE_VAL) < margin * best.validationLoss.value_or(0);
  }
};

}  // namespace modenet
