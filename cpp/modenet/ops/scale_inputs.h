#pragma once

#include "modenet/ops/context.h"
#include "modenet/scaling/scaling.h"

namespace modenet {

// From raw samples, [sample][value], to a block of scaled ones, by the context's input scaling.
struct ScaleInputs : OperationDefaults {
  Extent extent;

  [[nodiscard]] Extent input() const { return extent.flat(); }
  [[nodiscard]] Extent output() const { return extent; }

  // Runner::load does the same for shuffled samples of any type, straight from the caller's memory.
  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    for (Index s = 0; s < context.samples; ++s)
      context.inputScaling->apply(sampleIn(y, extent, s, context.samples), x + s * extent.size());
    return y;
  }

  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    forEachSlope(context, at.x, [&](Index raw, Index scaled, T slope) { at.dx[raw] = slope * at.dy[scaled]; });
    return at.dx;
  }

  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    forEachSlope(context, at.x, [&](Index raw, Index scaled, T slope) { at.dy[scaled] = slope * at.dx[raw]; });
    return at.dy;
  }

  // Calls use(a value's place in x, its place in y, ∂y/∂x).
  template <typename T, typename Use>
  void forEachSlope(const Context<T>& context, const T* x, const Use& use) const {
    for (Index raw = 0; raw < extent.size() * context.samples; ++raw) {
      const Index i = raw % extent.size();
      const Index scaled = (i / extent.cols * context.samples + raw / extent.size()) * extent.cols + i % extent.cols;
      use(raw, scaled, static_cast<T>(context.inputScaling->slope(i, x[raw])));
    }
  }
};

}  // namespace modenet
