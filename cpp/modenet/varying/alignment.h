#pragma once

#include "modenet/network/architecture.h"

namespace modenet {

// Reorders, flips and rescales a network's hidden units, rows, columns and channels to bring its weights as near as
// it can to those of `reference`. What the network computes does not change.
void align(const Architecture& architecture, double* weights, const double* reference);

}  // namespace modenet
