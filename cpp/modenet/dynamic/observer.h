#pragma once

#include "modenet/core/task.h"
#include "modenet/dynamic/dynamic_model.h"

namespace modenet {

// More steps would average little more noise, and would let the model's own drift into the state.
inline constexpr Index mostObservedSteps = 128;

struct Observation {
  std::vector<double> before;  // the state before the steps that told it, which are the record's last
  std::vector<double> after;   // and after them
};

// Finds the likeliest state of a model that has a prior, given a record that has been checked.
// Where an output is missing, the model's own is written to `filled`, unless that is null.
Task observe(DynamicModel& model, Record record, Observation& found, double* filled = nullptr);

}  // namespace modenet
