#pragma once

#include "modenet/varying/fit/options.h"
#include "option.h"

// The options of parameter-varying networks, from JavaScript.
namespace modenet::embind {

// `ranks` is one number, a list by parameter, or such a list for each layer.
Reduction readReduction(Options& options);

// `smoothness`, `iterations` and `seed`.
void readRefinement(Options& options, VaryingOptions& varying);

// All that a fit takes, for samples of these shapes, unless `local` gives others.
VaryingOptions readVaryingOptions(Options& options, const Shape& input, const Shape& output);

std::vector<std::string> readNames(const Option& names, Index count, const char* role = "parameters");

}  // namespace modenet::embind
