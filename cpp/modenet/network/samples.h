#pragma once

#include <string_view>

#include "modenet/core/input_pipeline.h"
#include "modenet/core/rows.h"
#include "modenet/network/architecture.h"

namespace modenet {

// Raw samples in the caller's memory.
struct Samples {
  Index count = 0;
  Values inputs;
  Values targets;  // a class index or an output for each sample
};

// Samples to answer.
struct Query {
  Samples samples;
  Index first = 0;             // where they start in the user's array, for error messages
  InputPipeline::Fetch fetch;  // unless they are in memory already
};

// Refuses values that are not finite in float32, by position. `values` start at sample `first` of the user's array.
void requireFiniteSamples(Values values, Index count, const Shape& shape, std::string_view name, Index first = 0);

void requireLabels(Values labels, Index count, Index classes, std::string_view name);

// Refuses no samples, values that are not finite, and labels that are no class.
void requireLearnable(const Samples& samples, const NetworkSpec& spec, std::string_view x = "x",
                      std::string_view y = "y");

}  // namespace modenet
