#pragma once

#include <cstdint>

#include "modenet/core/buffer.h"
#include "modenet/network/architecture.h"

namespace modenet {

// A quiet residual layer starts near the identity.
inline constexpr double residualGain = 0.7;

// Random orthogonal matrices, scaled to keep the signal's variance, and zero biases.
Buffer<float> initialWeights(const Architecture& architecture, std::uint64_t seed);

}  // namespace modenet
