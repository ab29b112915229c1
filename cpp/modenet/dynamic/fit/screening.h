#pragma once

#include "modenet/dynamic/fit/signals.h"

// Finds the faults of records, and the limits of their outputs.
namespace modenet::identification {

// Leaves out the short runs of values that jump far from all the others, and back. The signals may be raw.
void screenWildOutputs(Signals& signals);
// Whether the inputs have such values. With `mends`, each gives way to the last one before it.
bool screenWildInputs(Signals& signals, bool mends);

// Their sum, over the outputs that are not left out.
double squaredErrors(const std::vector<double>& run, const Signals& signals);

// Judges each measured output anew by a model's run. It leaves out the wild ones that the run does not follow, and
// single ones whose error is far beyond their neighbours'.
void screenSpikes(Signals& signals, const std::vector<double>& run);

// Notes in the gauges which outputs run into a limit, and stay there while the inputs move.
void findSaturation(Signals& signals);

}  // namespace modenet::identification
