#pragma once

#include "modenet/ops/context.h"
#include "modenet/scaling/scaling.h"

namespace modenet {

// From a regression's flat outputs to the targets' own units, by the context's target scaling.
struct UnscaleOutputs : OperationDefaults {
  Index size;

  [[nodiscard]] Extent input() const { return {1, 1, size}; }
  [[nodiscard]] Extent output() const { return input(); }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    for (Index s = 0; s < context.samples; ++s) context.targetScaling->invert(y + s * size, x + s * size);
    return y;
  }

  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    return timesSlopes(context, at.y, at.dy, at.dx);
  }

  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    return timesSlopes(context, at.y, at.dx, at.dy);
  }

  template <typename T>
  const T* timesSlopes(const Context<T>& context, const T* y, const T* from, T* to) const {
    const Scaling& scaling = *context.targetScaling;
    for (Index i = 0; i < size * context.samples; ++i)
      to[i] = static_cast<T>(from[i] / (scaling.factor(i % size) * scaling.transform(i % size).slope(y[i])));
    return to;
  }
};

}  // namespace modenet
