#pragma once

#include <cstdint>
#include <span>

#include "modenet/network/runner.h"

// What a model can be asked. `first` is where the samples start in the user's array, for error messages.
namespace modenet {

// Writes class probabilities or raw outputs, [samples][outputs].
void predict(const Model& model, Runners& runners, const Samples& samples, float* outputs, Index first);

void classify(const Model& model, Runners& runners, const Samples& samples, std::int32_t* classes, Index first);

// The samples are taken as checked. Unless it is null, `predicted` receives each selected sample's class.
Totals evaluate(const Model& model, Runners& runners, const Samples& samples, Selection selection,
                std::int32_t* predicted = nullptr);

}  // namespace modenet
