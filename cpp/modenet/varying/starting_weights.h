#pragma once

#include <cstdint>
#include <vector>

#include "modenet/network/architecture.h"

namespace modenet {

// Random weights for a small network. The smooth units of its dense layers, from `firstUnit` on, bend at places that
// are spread over the inputs' range.
std::vector<double> randomWeights(const Architecture& architecture, std::uint64_t seed, Index firstUnit = 0);

// Copies a network's weights over those of one with as many or more hidden units. The further ones get no say in the
// output.
void widen(const Architecture& narrow, const double* from, const Architecture& wide, double* to);

}  // namespace modenet
