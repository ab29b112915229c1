#pragma once

#include <cstdint>
#include <vector>

#include "modenet/scaling/estimate.h"

namespace modenet {

// The rows that a regression should not learn from. Under a squared error, one wild value outweighs all the others;
// but so do a resonance's peak and a rare event, which are what the user wants learned. So rows with far values count
// as outliers only if nothing else sets them apart.
struct Outliers {
  // Both select the same samples. A linear model has no way to set a far input aside, and so must do without more rows.
  Outliers(const Rows& inputs, const Rows& targets, bool isLinear);

  // Indices of samples, each in the order of the selection.
  std::vector<std::int32_t> rows;
  std::vector<std::int32_t> others;
  // For the scaling of the inputs: where the targets have long tails, those of the inputs must stay as they are.
  Trim inputTrim = Trim::Tails;
};

}  // namespace modenet
