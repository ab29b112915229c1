#pragma once

#include <vector>

#include "modenet/teach/feature_bank.h"
#include "modenet/teach/ridge.h"

namespace modenet {

// How much each view of a bank counts, and how hard the head is held back.
struct Blend {
  std::vector<double> shares;
  double ridge;
  Tensor products;  // of the landmarks' blended features
  RidgeFit fit;     // on the landmarks alone
};

// Chooses by the squared error of examples that are left out. `features` has a row for each landmark, with a mean
// square of 1 in each view; only the `scored` rows count.
Task chooseBlend(Blend& best, const FeatureBank& bank, MatrixView<const float> features,
                 std::span<const std::int32_t> labels, std::span<const std::int32_t> scored, Index classes,
                 ThreadPool& pool);

}  // namespace modenet
