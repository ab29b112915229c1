#pragma once

#include <utility>

#include "modenet/kernels/elementwise.h"
#include "modenet/ops/context.h"

// A residual connection, y = g(x) + x, is a pair of operations around those of g. The first sets its block aside and
// the second adds it back, so each is the other's adjoint. Connections do not nest.
namespace modenet {

template <typename T>
const T* setAside(Context<T>& context, const T* block) {
  return context.skipped = block;
}

// Nothing is set aside where a tangent is still zero.
template <typename T>
const T* addBack(Context<T>& context, const T* block, T* sum, Extent extent) {
  if (context.skipped == nullptr) return block;
  addScaled<T>(sum, block, 1, std::exchange(context.skipped, nullptr), extent.size() * context.samples);
  return sum;
}

struct BeginResidual : OperationDefaults {
  Extent extent;

  [[nodiscard]] Extent input() const { return extent; }
  [[nodiscard]] Extent output() const { return extent; }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* /*y*/) const {
    return setAside(context, x);
  }

  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    return addBack(context, at.dy, at.dx, extent);
  }

  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    return setAside(context, at.dx);
  }
};

struct EndResidual : OperationDefaults {
  Extent extent;

  [[nodiscard]] Extent input() const { return extent; }
  [[nodiscard]] Extent output() const { return extent; }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    return addBack(context, x, y, extent);
  }

  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    return setAside(context, at.dy);
  }

  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    return addBack(context, at.dx, at.dy, extent);
  }
};

}  // namespace modenet
