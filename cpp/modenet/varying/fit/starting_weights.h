#pragma once

#include <cstdint>
#include <vector>

#include "modenet/linalg/tensor.h"
#include "modenet/network/architecture.h"

namespace modenet {

// Random weights for a small network. The smooth units of its dense layers, from `firstUnit` on, bend at places that
// are spread over the inputs' range.
std::vector<double> randomWeights(const Architecture& architecture, std::uint64_t seed, Index firstUnit = 0);

// Where the local networks start, [nodes, weights]: each at random, or all at the same weights.
Tensor independentStarts(const Architecture& architecture, Index nodes, std::uint64_t seed);
Tensor equalStarts(const std::vector<double>& weights, Index nodes);

// The same from the weights of networks with as many or fewer hidden units. The further units are random, the same at
// each node, and have no say in the output yet.
Tensor widenedStarts(const Architecture& narrow, const Tensor& weights, const Architecture& wide, std::uint64_t seed);

}  // namespace modenet
