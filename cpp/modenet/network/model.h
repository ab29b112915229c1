#pragma once

#include <cstdint>
#include <optional>

#include "modenet/network/architecture.h"
#include "modenet/network/samples.h"
#include "modenet/scaling/scaling.h"

namespace modenet {

// All that a prediction depends on.
struct Model {
  // Without a seed, the weights are zero.
  Model(NetworkSpec spec, std::optional<std::uint64_t> seed);
  // Passes point at the architecture.
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  [[nodiscard]] bool classifies() const { return architecture.spec().classifies; }
  // Of even probabilities, or of the mean of the scaled targets.
  [[nodiscard]] double lossOfGuess() const;
  [[nodiscard]] Rows inputsOf(const Samples& samples, Selection selection) const {
    return {samples.inputs, architecture.input(), selection};
  }
  // Of a regression.
  [[nodiscard]] Rows targetsOf(const Samples& samples, Selection selection) const {
    return {samples.targets, architecture.output(), selection};
  }

  // For the architecture's operations, with these weights in place of the model's own.
  template <typename T>
  [[nodiscard]] Context<T> contextFor(const T* of, Index samples) const {
    return {.samples = samples, .weights = of, .inputScaling = &inputScaling, .targetScaling = &targetScaling};
  }

  // Takes the offsets and factors of a model with the same input and output, and learns no more of them.
  void adoptScaling(const Model& other);

  Architecture architecture;
  Buffer<float> weights;
  Scaling inputScaling;
  Scaling targetScaling;  // unused by a classifier
};

}  // namespace modenet
