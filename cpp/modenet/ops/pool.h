#pragma once

#include "modenet/kernels/pooling.h"
#include "modenet/ops/context.h"

namespace modenet {

// The maximum or the mean of each channel within a window, which has no dilation.
struct Pool : OperationDefaults {
  Window window;
  Pooling pooling;

  [[nodiscard]] Extent input() const { return window.input(); }
  [[nodiscard]] Extent output() const { return window.output(window.channels); }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    poolWindows(pooling, y, x, x, window, context.samples);
    return y;
  }

  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    spreadOverWindows(pooling, at.dx, at.dy, at.x, at.y, window, context.samples);
    return at.dx;
  }

  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    poolWindows(pooling, at.dy, at.dx, at.x, window, context.samples);
    return at.dy;
  }
};

}  // namespace modenet
