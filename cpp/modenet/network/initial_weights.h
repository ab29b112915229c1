#pragma once

#include <cstdint>

#include "modenet/core/buffer.h"
#include "modenet/network/architecture.h"

namespace modenet {

// Random orthogonal matrices, scaled to keep the signal's variance, and zero biases.
Buffer<float> initialWeights(const Architecture& architecture, std::uint64_t seed);

}  // namespace modenet
