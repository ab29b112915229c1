#pragma once

#include <cstdint>

#include "modenet/kernels/dropout.h"
#include "modenet/ops/context.h"

namespace modenet {

// Zeroes a random share of the values in training, and does nothing otherwise. The map is diagonal, and so it is its
// own adjoint and tangent.
struct Dropout : OperationDefaults {
  Extent extent;
  std::uint64_t stream;  // differs between the dropouts of one network, so that their masks do

  [[nodiscard]] Extent input() const { return extent; }
  [[nodiscard]] Extent output() const { return extent; }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    if (context.dropout.rate == 0) return x;
    dropOut(y, x, extent.size() * context.samples, context.dropout.rate, context.dropout.seed + stream);
    return y;
  }

  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    return forward(context, at.dy, at.dx);
  }

  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    return forward(context, at.dx, at.dy);
  }
};

}  // namespace modenet
