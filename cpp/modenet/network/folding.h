#pragma once

#include <optional>
#include <vector>

#include "modenet/network/model.h"

namespace modenet {

// The weights with which a model gives the same answers under other scalings: its first and last layers absorb the
// change. Empty if they cannot, as a layer without a bias cannot absorb an offset.
std::optional<std::vector<double>> foldScaling(const Model& model, const Scaling& input, const Scaling& target);

}  // namespace modenet
