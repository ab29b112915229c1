#pragma once

#include <cstdint>

#include "modenet/core/shape.h"

namespace modenet {

// Adds to each value a number that is drawn evenly from minus to plus `limit`.
void addNoise(float* values, Index size, float limit, std::uint64_t seed);

// to = from with a random share `rate` of its values zeroed and the rest scaled up to keep the mean.
// The same seed drops the same positions, so the backward pass needs no stored mask.
template <typename T>
void dropOut(T* to, const T* from, Index size, float rate, std::uint64_t seed);

}  // namespace modenet
