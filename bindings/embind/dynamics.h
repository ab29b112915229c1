#pragma once

#include "modenet/dynamic/fit/options.h"
#include "option.h"
#include "varying_model.h"

// What is particular to dynamic models, from and to JavaScript.
namespace modenet::embind {

// `smoothness`, `iterations` and `seed`.
DynamicOptions readDynamicRefinement(Options& options);
// All that `fitDynamic` takes.
DynamicOptions readDynamicOptions(Options& options, const Channels& channels);

// The lags and `rest`, as JSON.
val dynamicsOf(const DynamicModel& model);
// { start, moves, prior }, as arrays. The moves are pairs of a regressor and a step.
val stateOf(const DynamicModel& model);
// From the first of those, and the `prior` of the second.
DynamicModel withDynamics(VaryingModel network, const val& dynamics, const val& prior);

}  // namespace modenet::embind
