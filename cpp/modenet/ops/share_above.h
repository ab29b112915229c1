#pragma once

#include <algorithm>

#include "modenet/kernels/shares.h"
#include "modenet/ops/context.h"

namespace modenet {

// Pools each line into the shares of its values that lie above that line's thresholds (Dempster et al., 2021). The
// thresholds are among the weights, but the shares are steps, and so have no derivative to learn by.
struct ShareAbove : OperationDefaults {
  Extent extent;
  Index offset = 0;  // of the thresholds, [lines][thresholdsInRow]

  [[nodiscard]] Extent input() const { return extent; }
  [[nodiscard]] Extent output() const { return {extent.channels, extent.rows, thresholdsInRow}; }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    for (Index line = 0, run = 0; line < extent.lines(); ++line) {
      for (Index s = 0; s < context.samples; ++s, ++run)
        sharesAbove(y + run * thresholdsInRow, x + run * extent.cols, extent.cols,
                    context.weights + offset + line * thresholdsInRow);
    }
    return y;
  }

  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    std::fill_n(at.dx, extent.size() * context.samples, T{0});
    return at.dx;
  }

  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    std::fill_n(at.dy, output().size() * context.samples, T{0});
    return at.dy;
  }
};

}  // namespace modenet
