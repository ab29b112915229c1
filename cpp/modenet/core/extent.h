#pragma once

#include <string_view>

#include "modenet/core/shape.h"

namespace modenet {

// A shape of one to three axes, padded in front with ones.
struct Extent {
  Index channels = 1;
  Index rows = 1;
  Index cols = 1;

  // Refuses other ranks, empty axes and shapes past the limit.
  static Extent of(const Shape& shape, std::string_view name);

  [[nodiscard]] Index size() const { return channels * rows * cols; }
  [[nodiscard]] Index lines() const { return channels * rows; }
  bool operator==(const Extent& other) const = default;
};

}  // namespace modenet
