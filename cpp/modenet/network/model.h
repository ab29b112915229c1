#pragma once

#include <cstdint>
#include <optional>

#include "modenet/network/architecture.h"
#include "modenet/network/samples.h"
#include "modenet/network/scaling.h"

namespace modenet {

// All that a prediction depends on.
struct Model {
  // Without a seed, the weights are zero.
  Model(NetworkSpec spec, std::optional<std::uint64_t> seed);
  // Passes point at the architecture.
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  // Learns the scalings from these samples too, unless they have settled. They settle once they have seen variation
  // and, in a stream, enough samples.
  void learnScaling(const Samples& samples, Selection selection, bool streaming);

  // Takes the scalings of a model with the same input and output, and learns no more of them.
  void adoptScaling(const Model& other);

  Architecture architecture;
  Buffer<float> weights;
  Scaling inputScaling;
  Scaling targetScaling;  // unused by a classifier
};

}  // namespace modenet
