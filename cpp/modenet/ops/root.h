#pragma once

#include <cmath>

#include "modenet/ops/context.h"

namespace modenet {

// y = √(|x| + floor). It evens out pooled responses, so that a faint edge counts beside a bold one.
struct Root : OperationDefaults {
  // Keeps the slope finite, so that rounding near zero is not magnified.
  static constexpr float floor = 1e-3F;

  Extent extent;

  [[nodiscard]] Extent input() const { return extent; }
  [[nodiscard]] Extent output() const { return extent; }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    for (Index i = 0; i < extent.size() * context.samples; ++i) y[i] = std::sqrt(std::abs(x[i]) + floor);
    return y;
  }

  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    return tangent<T>(context, {at.x, at.y, at.dy, at.dx, nullptr});
  }

  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    for (Index i = 0; i < extent.size() * context.samples; ++i)
      at.dy[i] = at.dx[i] / std::copysign(2 * at.y[i], at.x[i]);
    return at.dy;
  }
};

}  // namespace modenet
