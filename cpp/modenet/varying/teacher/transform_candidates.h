#pragma once

#include <vector>

#include "modenet/core/quantiles.h"
#include "modenet/scaling/transform.h"

// The transforms that a column's values make worth trying. The first is the likeliest, and none is always among them.
namespace modenet {

// For a parameter or an input, whose values were laid out by someone: one that spaces them more evenly.
std::vector<Transform> candidatesForPlace(const Quantiles& column);

// For an output: those that differ much from a straight line over its values.
std::vector<Transform> candidatesForOutput(const Quantiles& column);

// A scale for asinh that nine tenths of the values lie beyond, not counting zeros.
float smallScaleOf(const std::vector<double>& values);

}  // namespace modenet
