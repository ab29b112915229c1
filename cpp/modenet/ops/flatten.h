#pragma once

#include "modenet/kernels/copy.h"
#include "modenet/ops/context.h"

namespace modenet {

// Puts each sample's values together, for a dense layer or for the caller. A block of one sample is so already.
struct Flatten : OperationDefaults {
  Extent extent;

  [[nodiscard]] Extent input() const { return extent; }
  [[nodiscard]] Extent output() const { return extent.flat(); }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    if (context.samples == 1) return x;
    swapOuterAxes(y, x, extent.lines(), context.samples, extent.cols);
    return y;
  }

  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    if (context.samples == 1) return at.dy;
    swapOuterAxes(at.dx, at.dy, context.samples, extent.lines(), extent.cols);
    return at.dx;
  }

  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    return forward(context, at.dx, at.dy);
  }
};

}  // namespace modenet
