#pragma once

#include <memory>
#include <optional>

#include "modenet/varying/data/measurements.h"
#include "modenet/varying/varying_model.h"
#include "values.h"

// What a varying model knows of its table, between JavaScript and the core. Each `to` refuses what a file should not
// hold.
namespace modenet::embind {

// From a typed array that has a kind and a scale for each column. A negative kind leaves the transform open.
std::vector<std::optional<Transform>> toTransforms(const val& pairs);

// { names, inputNames, outputNames, transforms, ranges }. The transforms are such pairs, for all the columns; the
// ranges are four numbers for each parameter, and then for each input if those have any.
val fromColumns(const VaryingModel& model);
// From the same, but with the transforms of the parameters and the ranges of the inputs alone.
Columns toColumns(const val& object, const Layout& layout);

// { frame, terms, maps: [{ landmarks, hyperparameters }] }, or undefined. The last is a typed array, and the others
// tensors.
val fromUncertainty(const Uncertainty* uncertainty);
std::shared_ptr<Uncertainty> toUncertainty(const val& object);

}  // namespace modenet::embind
