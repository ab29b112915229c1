#pragma once

#include <cstdint>
#include <string_view>

#include "modenet/core/supply.h"
#include "modenet/network/architecture.h"

namespace modenet {

// Raw samples in the caller's memory. Inputs are either bytes or floats.
struct Samples {
  Index count = 0;
  const std::uint8_t* bytes = nullptr;
  const float* floats = nullptr;
  const float* targets = nullptr;  // a class index or an output for each sample

  // Calls use(pointer to the values of one sample's input).
  template <typename Use>
  void withInput(Index sample, Index size, const Use& use) const {
    if (bytes != nullptr) {
      use(bytes + sample * size);
    } else {
      use(floats + sample * size);
    }
  }
};

// Samples to answer.
struct Query {
  Samples samples;
  Index first = 0;      // where they start in the user's array, for error messages
  Supply::Fetch fetch;  // unless they are in memory already
};

// A run of samples: in their own order, or in that of a list of indices.
struct Selection {
  Index first = 0;
  Index count = 0;
  const std::int32_t* order = nullptr;

  Index operator[](Index i) const { return order != nullptr ? order[first + i] : first + i; }
  [[nodiscard]] Selection part(Index from, Index size) const { return {first + from, size, order}; }
  // One of `parts` runs of nearly equal length.
  [[nodiscard]] Selection share(Index index, Index parts) const {
    const auto start = [&](Index i) { return i * (count / parts) + (i < count % parts ? i : count % parts); };
    return part(start(index), start(index + 1) - start(index));
  }
};

// Refuses values that are not finite, by position. `values` start at sample `first` of the user's array.
void requireFiniteSamples(const float* values, Index count, const Shape& shape, std::string_view name, Index first = 0);

// Refuses no samples, values that are not finite, and labels that are no class.
void requireLearnable(const Samples& samples, const NetworkSpec& spec, std::string_view x = "x",
                      std::string_view y = "y");

}  // namespace modenet
