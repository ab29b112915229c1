#include "modenet/dynamic/fit/options.h"

#include <algorithm>

#include "modenet/core/error.h"
#include "modenet/dynamic/lags.h"

namespace modenet {

void DynamicOptions::validate(const Channels& channels) const {
  // The work of a fit grows as the square of each.
  constexpr Index mostChannels = 32;
  constexpr Index mostParameters = 8;
  constexpr Index mostStates = 64;
  constexpr Index mostUnits = 64;
  constexpr Index mostMembers = 8;
  requireCount(channels.parameters, "The number of parameters", 0, mostParameters);
  requireCount(channels.inputs, "The number of inputs", 0, mostChannels);
  requireCount(channels.outputs, "The number of outputs", 1, mostChannels);
  if (inputLags && std::ssize(*inputLags) != channels.inputs)
    fail(ErrorKind::Shape, {"inputLags is ", describe(*inputLags), ", but there are ", channels.inputs, " inputs."});
  Lags{channels.outputs, inputLags.value_or(Shape()), outputLags.value_or(1)}.validate();
  requireCount(outputLags.value_or(1) * channels.outputs, "outputLags times the number of outputs", 1, mostStates);
  if (outputLags && (order || members.value_or(1) > 1))
    fail(ErrorKind::Value, {"outputLags makes past outputs the whole state, so order and members must be left out."});
  requireCount(order.value_or(channels.outputs), "order", channels.outputs, mostStates);
  requireCount(hidden.value_or(0), "hidden", 0, mostUnits);
  requireCount(members.value_or(1), "members", 1, mostMembers);
  requireCount(iterations.value_or(1), "iterations", 1, 10'000);
  if (!ranks.empty()) Reduction{{ranks}}.validate(1, channels.parameters);
  requireValue(smoothness >= 0 && smoothness <= 1e6, "smoothness", smoothness, "from 0 to 1e6");
}

void DynamicOptions::limitRanks(const Reduction& reduction) {
  if (reduction.ranks.empty()) return;
  ranks = reduction.ranks.back();
  const Shape& inner = reduction.ranks[0];
  for (std::size_t axis = 0; axis < std::max(inner.size(), ranks.size()); ++axis)
    unitsVary &= inner[axis % inner.size()] > 1 || ranks[axis % ranks.size()] == 1;
}

Shape DynamicOptions::givenInputLags(const Channels& channels) const {
  // With past outputs for its state, a system of second order needs so many.
  constexpr Index usualInputLags = 2;
  return inputLags.value_or(Shape(outputLags ? channels.inputs : 0, usualInputLags));
}

}  // namespace modenet
