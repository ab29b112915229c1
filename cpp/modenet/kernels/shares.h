#pragma once

#include "modenet/core/shape.h"

namespace modenet {

// As many counts as stay in registers beside their thresholds.
inline constexpr Index thresholdsInRow = 6;

// Writes the share of the values that lie above each of so many thresholds.
template <typename T>
void sharesAbove(T* shares, const T* values, Index size, const T* thresholds);

}  // namespace modenet
