#pragma once

#include <cstdint>
#include <vector>

#include "modenet/core/rows.h"

namespace modenet {

// Tests whether a regression's targets are linear in the raw value of an input. Such an input is best left linear,
// however long its tail: a network would need many rows to undo a compression or a logarithm.
class Linearity {
 public:
  // Not from very few rows, nor for a matrix, where no one element says much about the targets.
  static bool canTell(const Rows& inputs);

  Linearity(const Rows& inputs, const Rows& targets);

  // Whether some target follows the element, and what is left of each target does not depend on the element's rank.
  // False where it cannot tell.
  [[nodiscard]] bool holdsFor(Index element) const;

 private:
  Rows inputs_;
  std::vector<std::int32_t> rows_;
  std::vector<std::vector<double>> targets_;  // each is centred and of unit length
};

}  // namespace modenet
