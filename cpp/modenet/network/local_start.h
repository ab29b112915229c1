#pragma once

#include <cstdint>

#include "modenet/network/runner.h"

namespace modenet {

// Along an axis on which neighbouring inputs are correlated, makes each row of A or column of B in the hidden layers a
// local wavelet. Random ones must first learn which values are neighbours, and a short fit spends much of its time on
// that. Only a network that still has the weights of its `seed` is changed. Returns whether this one was.
bool startLocally(Model& model, Runner& runner, const Samples& samples, Selection probe, std::uint64_t seed);

}  // namespace modenet
