#pragma once

#include <cstdint>
#include <span>

#include "modenet/core/rows.h"
#include "modenet/linalg/tensor.h"

namespace modenet {

enum class SampleKind : std::uint8_t { Series, Stroke, Image, Vector };

// Finite numbers in the caller's memory: [channels, steps], [channels, rows, cols] or [values]. A stroke is
// [points, 3], with each point's x, y and the number of its stroke.
struct Sample {
  Values values;
  Extent extent;
};

struct Example {
  Sample sample;
  std::int32_t label;
};

// The one shape to which a classifier brings samples of any length or size.
struct Form {
  SampleKind kind;
  Index channels;  // each has a unit of its own; a vector's values count as channels
  Index places;    // the steps or pixels of each

  static constexpr Index imageSide = 28;

  // They must agree in their channels, but for grey images among colour ones.
  static Form suiting(SampleKind kind, std::span<const Example> examples);
  // Refuses a form that `suiting` could not have given.
  void validate() const;

  [[nodiscard]] Index size() const { return channels * places; }
  // Writes [places][channels].
  void shape(double* to, const Sample& sample) const;
};

// The matrix [from, to] by which a series is brought to another length.
Tensor resamplingMatrix(Index from, Index to);

}  // namespace modenet
