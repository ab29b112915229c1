#pragma once

#include "modenet/dynamic/dynamic_model.h"
#include "modenet/dynamic/fit/material.h"

namespace modenet::identification {

// Runs a model as its user would, from the first outputs of each piece of the raw signals. Adds the errors of the later
// rows that are held out.
Task addRunErrors(DynamicModel model, const Material& material, ErrorSums& sums);

// Makes a model start as the records did, on average.
Task learnStart(DynamicModel& model, std::span<const Record> records);

}  // namespace modenet::identification
