#pragma once

#include <algorithm>

#include "modenet/ops/context.h"

namespace modenet {

// A head without weights, which reads each output from one cell of its input.
struct Cells : OperationDefaults {
  Extent extent;
  Index count;  // at most the extent's size

  [[nodiscard]] Extent input() const { return extent; }
  [[nodiscard]] Extent output() const { return {1, 1, count}; }

  struct Cell {
    Index line;
    Index col;
  };
  // Output k is the cell (k, k), wrapping to the next diagonal, so that as few as possible share a row or a column.
  [[nodiscard]] Cell cellOf(Index output) const {
    const Index line = output % extent.lines();
    return {line, (line + output / extent.lines()) % extent.cols};
  }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    for (Index k = 0; k < count; ++k) {
      const auto [line, col] = cellOf(k);
      for (Index s = 0; s < context.samples; ++s) y[s * count + k] = sampleIn(x, extent, s, context.samples)(line, col);
    }
    return y;
  }

  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    std::fill_n(at.dx, extent.size() * context.samples, T{0});
    for (Index k = 0; k < count; ++k) {
      const auto [line, col] = cellOf(k);
      for (Index s = 0; s < context.samples; ++s)
        sampleIn(at.dx, extent, s, context.samples)(line, col) = at.dy[s * count + k];
    }
    return at.dx;
  }

  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    return forward(context, at.dx, at.dy);
  }
};

}  // namespace modenet
