#pragma once

#include <algorithm>

#include "modenet/core/thread_pool.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/ops/context.h"

namespace modenet {

// c = a·b, cut along c's longer side into `parts`, of which this does one.
template <typename T>
void multiplyPart(MatrixView<T> c, MatrixView<const T> a, MatrixView<const T> b, Index part, Index parts) {
  if (c.cols > c.rows) return multiplyPart(c.transposed(), b.transposed(), a.transposed(), part, parts);
  // Parts of whole cache lines keep the threads from writing to the same one.
  constexpr Index granule = valuesPerCacheLine<float>;
  const Index size = divideRoundingUp(c.rows, granule * parts) * granule;
  const Index rows = std::min(size, c.rows - part * size);
  if (rows > 0) multiply(c.block(part * size, 0, rows, c.cols), a.block(part * size, 0, rows, a.cols), b);
}

// y = W·x along one axis: the channels (Mix), the rows (A), the columns (B), or the whole of a flat sample (Dense).
// A and B have one W for each channel of y. If x has a single channel, they all read that.
struct ModeProduct : OperationDefaults {
  static constexpr bool releasesResult = true;

  ModeProduct(WeightRole axis, Extent in, Extent out)
      : role(axis),
        channels(role == WeightRole::Mix ? 1 : out.channels),
        from(lengthOf(in)),
        to(lengthOf(out)),
        span(role == WeightRole::Mix ? out.rows * out.cols : out.rows * out.cols / to),
        in_(in),
        out_(out),
        multiplyAdds_(static_cast<double>(channels * to) * static_cast<double>(span) * static_cast<double>(from)) {}

  WeightRole role;
  Index channels;  // the number of matrices W
  Index from;      // each is [to, from]; a B is stored as its transpose
  Index to;
  Index span;        // the values of one sample that one W maps, over the other axes
  Index offset = 0;  // of the first W in the weights

  [[nodiscard]] Extent input() const { return in_; }
  [[nodiscard]] Extent output() const { return out_; }
  [[nodiscard]] WeightGroup weightGroup() const { return groupOf(role); }
  [[nodiscard]] double multiplyAdds() const { return multiplyAdds_; }

  template <typename T>
  [[gnu::always_inline]] MatrixView<T> weights(T* all, Index channel) const {
    T* data = all + offset + channel * to * from;
    return role == WeightRole::B ? MatrixView<T>{data, from, to}.transposed() : MatrixView<T>{data, to, from};
  }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    const Index threads = context.helpers != nullptr ? context.helpers->threadsFor(costOf(context.samples)) : 1;
    return threads == 1 ? apply(context.weights, x, y, context.samples, Write::Replace) : share(context, x, y, threads);
  }

  // ∂W = dy·xᵀ and dx = Wᵀ·dy
  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    const Index samples = context.samples;
    const WeightGradient<T>& gradient = at.gradient;
    if (gradient.values != nullptr && gradient.sampleStride > 0) {
      writeSampleGradients(at, samples);
    } else if (gradient.values != nullptr) {
      for (Index k = 0; k < channels; ++k) {
        multiply(weights(gradient.values, k), outputs(at.dy, samples, k), inputs(at.x, samples, k).transposed(),
                 gradient.write);
      }
    }
    for (Index k = 0; at.needsDx && k < channels; ++k) {
      multiply(inputs(at.dx, samples, k), weights(context.weights, k).transposed(), outputs(at.dy, samples, k),
               in_.channels == 1 && k > 0 ? Write::Add : Write::Replace);
    }
    return at.dx;
  }

  // dy = W·dx + dW·x
  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    if (at.dx != nullptr) apply(context.weights, at.dx, at.dy, context.samples, Write::Replace);
    if (at.direction != nullptr)
      apply(at.direction, at.x, at.dy, context.samples, at.dx != nullptr ? Write::Add : Write::Replace);
    return at.dy;
  }

 private:
  [[nodiscard]] double costOf(Index samples) const { return multiplyAdds_ * static_cast<double>(samples); }
  [[nodiscard]] Index lengthOf(Extent extent) const {
    return role == WeightRole::Mix ? extent.channels : role == WeightRole::A ? extent.rows : extent.cols;
  }

  // One channel of a block, as the [length, span·samples] matrix that W multiplies. The view only chooses strides.
  template <typename T>
  [[gnu::always_inline]] MatrixView<T> unfolded(T* block, Index length, Index samples, Index channel) const {
    const Index width = span * samples;
    T* data = block + channel * length * width;
    const bool isLastAxis = role == WeightRole::B || role == WeightRole::Dense;
    return isLastAxis ? MatrixView<T>{data, width, length}.transposed() : MatrixView<T>{data, length, width};
  }
  template <typename T>
  [[gnu::always_inline]] MatrixView<T> inputs(T* block, Index samples, Index channel) const {
    return unfolded(block, from, samples, in_.channels == 1 ? 0 : channel);
  }
  template <typename T>
  [[gnu::always_inline]] MatrixView<T> outputs(T* block, Index samples, Index channel) const {
    return unfolded(block, to, samples, channel);
  }

  template <typename T>
  const T* apply(const T* all, const T* x, T* y, Index samples, Write write) const {
    for (Index k = 0; k < channels; ++k)
      multiply(outputs(y, samples, k), weights(all, k), inputs(x, samples, k), write);
    return y;
  }

  // Kept apart, since its stack frame would slow the small products.
  template <typename T>
  [[gnu::noinline]] const T* share(const Context<T>& context, const T* x, T* y, Index threads) const {
    const Index samples = context.samples;
    const Index parts = divideRoundingUp(threads, channels);
    context.helpers->forEach(channels * parts, costOf(samples), [&](Index task, int) {
      const Index k = task / parts;
      multiplyPart(outputs(y, samples, k), weights(context.weights, k), inputs(x, samples, k), task % parts, parts);
    });
    return y;
  }

  template <typename T>
  void writeSampleGradients(const Adjoint<T>& at, Index samples) const {
    const auto [values, write, stride] = at.gradient;
    if (role == WeightRole::Dense) {
      outerProducts<T>({values + offset, samples, to * from, stride}, {at.dy, samples, to}, {at.x, samples, from});
      return;
    }
    for (Index s = 0; s < samples; ++s) {
      for (Index k = 0; k < channels; ++k)
        writeSampleGradient(weights(values + s * stride, k), inputs(at.x, samples, k), outputs(at.dy, samples, k), s,
                            samples);
    }
  }

  // In the unfolded block, one sample's columns come in runs, with the other samples' between them.
  template <typename T>
  void writeSampleGradient(const MatrixView<T>& gradient, const MatrixView<const T>& x, const MatrixView<const T>& dy,
                           Index sample, Index samples) const {
    const Index run = role == WeightRole::B ? 1 : in_.cols;
    if (run == 1) {
      const auto strided = [&](MatrixView<const T> all) {
        return MatrixView<const T>{&all(0, sample), all.rows, span, all.rowStride, all.colStride * samples};
      };
      multiply(gradient, strided(dy), strided(x).transposed());
      return;
    }
    for (Index first = sample * run; first < x.cols; first += samples * run) {
      multiply(gradient, dy.block(0, first, dy.rows, run), x.block(0, first, x.rows, run).transposed(),
               first == sample * run ? Write::Replace : Write::Add);
    }
  }

  Extent in_;
  Extent out_;
  double multiplyAdds_;  // for one sample
};

}  // namespace modenet
