#pragma once

#include <vector>

#include "modenet/dynamic/record.h"
#include "modenet/varying/data/measurements.h"
#include "values.h"

// Data that the TypeScript side has put in the heap, and describes with counts and addresses.
namespace modenet::embind {

Index axesIn(const val& data);
const double* weightsIn(const val& data);
// These two give no rows for data that is undefined.
Measurements measurementsIn(const val& data);
std::vector<Record> recordsIn(const val& data, bool clamp = false);

}  // namespace modenet::embind
