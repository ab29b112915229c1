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
  // The same values in one line.
  [[nodiscard]] Extent flat() const { return {1, 1, size()}; }
  [[nodiscard]] bool isVector() const { return lines() == 1 || cols == 1; }

  // Calls visit(first, stride, count) for the elements of each line, and then of each column.
  template <typename Visit>
  void forEachLineAndColumn(const Visit& visit) const {
    for (Index line = 0; line < lines(); ++line) visit(line * cols, 1, cols);
    for (Index col = 0; col < cols; ++col) visit(col, cols, lines());
  }
  bool operator==(const Extent& other) const = default;
};

}  // namespace modenet
