#pragma once

#include "modenet/kernels/unfold.h"
#include "modenet/ops/context.h"

namespace modenet {

// Lays a block out for a WindowProduct: each row is copied once for each column of the window.
struct Unfold : OperationDefaults {
  Window window;

  [[nodiscard]] Extent input() const { return window.input(); }
  [[nodiscard]] Extent output() const { return {window.rows.from, window.channels * window.cols.size, window.cols.to}; }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    unfoldColumns(y, x, window, context.samples);
    return y;
  }

  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    foldColumns(at.dx, at.dy, window, context.samples);
    return at.dx;
  }

  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    return forward(context, at.dx, at.dy);
  }
};

}  // namespace modenet
