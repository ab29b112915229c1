#pragma once

#include <algorithm>
#include <optional>

#include "modenet/kernels/activation.h"
#include "modenet/kernels/copy.h"
#include "modenet/ops/context.h"

namespace modenet {

// y = f(x + bias). The two are one operation because each pass over them is then a single loop.
struct BiasActivation : OperationDefaults {
  static constexpr bool worksInPlace = true;

  Extent extent;
  Activation activation;
  std::optional<Index> biasOffset;  // in the weights
  Index sharing = 1;                // so many successive values of a sample have one bias, as a window's channel has

  [[nodiscard]] Extent input() const { return extent; }
  [[nodiscard]] Extent output() const { return extent; }
  [[nodiscard]] WeightGroup weightGroup() const { return biasOffset ? groupOf(WeightRole::Bias) : WeightGroup::None; }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    const BlockShape shape = blockOf(context.samples);
    if (y != x) std::copy_n(x, shape.size(), y);
    activate(activation, y, biasIn(context.weights), shape);
    return y;
  }

  // dx = f′·dy, which is also each sample's ∂bias.
  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    const BlockShape shape = blockOf(context.samples);
    const Index stride = at.gradient.sampleStride;
    T* gradient = biasIn(at.gradient.values);
    T* sum = stride == 0 ? gradient : nullptr;
    if (sum != nullptr && at.gradient.write == Write::Replace) std::fill_n(sum, shape.rows * shape.cols, T{0});
    multiplyBySlope(activation, at.dx, at.dy, at.y, sum, shape);
    if (gradient != sum && sharing > 1) writeSharedGradients(gradient, stride, at.dx, context.samples);
    for (Index row = 0; gradient != sum && sharing == 1 && row < shape.rows; ++row) {
      copyMatrix<T>({gradient + row * shape.cols, shape.samples, shape.cols, stride},
                    {at.dx + row * shape.samples * shape.cols, shape.samples, shape.cols});
    }
    return at.dx;
  }

  // dy = f′·(dx + dbias)
  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    const BlockShape shape = blockOf(context.samples);
    if (at.dx == nullptr) {
      std::fill_n(at.dy, shape.size(), T{0});
    } else if (at.dx != at.dy) {
      std::copy_n(at.dx, shape.size(), at.dy);
    }
    activate(Activation::Identity, at.dy, biasIn(at.direction), shape);
    multiplyBySlope<T>(activation, at.dy, at.dy, at.y, nullptr, shape);
    return at.dy;
  }

  [[nodiscard]] BlockShape blockOf(Index samples) const {
    return sharing == 1 ? BlockShape{extent.lines(), samples, extent.cols}
                        : BlockShape{extent.size() / sharing, samples * sharing, 1};
  }
  template <typename T>
  void writeSharedGradients(T* gradients, Index stride, const T* dx, Index samples) const {
    for (Index s = 0; s < samples; ++s, gradients += stride) {
      std::fill_n(gradients, extent.size() / sharing, T{0});
      const MatrixView<const T> own = sampleIn(dx, extent, s, samples);
      for (Index i = 0; i < extent.size(); ++i) gradients[i / sharing] += own(i / extent.cols, i % extent.cols);
    }
  }
  template <typename T>
  T* biasIn(T* weights) const {
    return weights != nullptr && biasOffset ? weights + *biasOffset : nullptr;
  }
};

}  // namespace modenet
