#pragma once

#include "modenet/dynamic/fit/signals.h"

namespace modenet::identification {

// Marks the rows that choose between models and judge them: a block of each cycle of at most so many rows, and
// some whole stretches. The signals must be raw.
// Returns whether there are any of those.
bool holdOut(Signals& signals, Index cycle, Index fold);

// The mean squared error of a run on those rows. Infinite if there are none.
double heldOutLoss(const std::vector<double>& run, const Signals& signals);

}  // namespace modenet::identification
