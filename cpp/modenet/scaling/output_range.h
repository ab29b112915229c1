#pragma once

#include "modenet/scaling/scaling.h"

namespace modenet {

// A head with an activation can give only some values, so centred targets would be half out of its reach. This maps
// each target's range into that of the activation, unless it is there already. Returns whether anything changed. With
// `keepsRange`, what the scaling reaches now stays within reach.
bool bringWithinReach(Scaling& targets, const Estimate& estimate, bool keepsRange);

}  // namespace modenet
