#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "modenet/dynamic/record.h"
#include "modenet/kernels/activation.h"
#include "modenet/varying/varying_model.h"

namespace modenet {

// How to identify a dynamic system. What is left empty is chosen from the records.
struct DynamicOptions {
  std::optional<Shape> inputLags;   // one for each input
  std::optional<Index> outputLags;  // the model then has these for its state, and no hidden ones
  std::optional<Index> order;       // the number of states of a member, the outputs among them
  std::optional<Index> hidden;      // the units of a member. Without any it is linear
  std::optional<Index> members;     // the most
  std::optional<Index> iterations;  // of the last refinement, on all the data
  Activation activation = Activation::Tanh;
  double smoothness = 1;
  std::uint64_t seed = 1;
  Shape ranks;            // the most: one for all the parameters, or one for each
  bool unitsVary = true;  // whether the hidden layer's weights depend on the parameters
  // Its names. Where it has the parameters' transforms, `grid` has their knots.
  Columns columns;
  Grid grid;

  void validate(const Channels& channels) const;
  // The last layer's ranks bound the schedule, and the first's say whether the units vary.
  void limitRanks(const Reduction& reduction);
  // Empty if they are to be chosen.
  [[nodiscard]] Shape givenInputLags(const Channels& channels) const;
};

}  // namespace modenet
