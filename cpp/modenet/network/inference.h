#pragma once

#include <cstdint>
#include <span>

#include "modenet/network/runner.h"

// What a model can be asked.
namespace modenet {

// Writes class probabilities or raw outputs, [samples][outputs].
void predict(const Model& model, Runners& runners, const Query& query, float* outputs);
// For a regression whose targets have offsets that float32 would blur.
void predict(const Model& model, Runners& runners, const Query& query, double* outputs);

void classify(const Model& model, Runners& runners, const Query& query, std::int32_t* classes);

// The samples are taken as checked. Unless it is null, `predicted` receives each selected sample's class.
Totals evaluate(const Model& model, Runners& runners, const Samples& samples, Selection selection,
                std::int32_t* predicted = nullptr);

}  // namespace modenet
