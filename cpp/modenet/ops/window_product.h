#pragma once

#include <algorithm>

#include "modenet/core/thread_pool.h"
#include "modenet/ops/unfold.h"

namespace modenet {

// A convolution, on what Unfold gives. All that a row of y reads lies in successive rows of that, so it is one matrix
// product with no further copy (Cho and Brand, 2017). The weights are [channels][window's rows][input's
// channels][cols].
struct WindowProduct : OperationDefaults {
  static constexpr bool releasesResult = true;

  Window window;
  Index channels;
  Index offset = 0;  // in the weights

  [[nodiscard]] Extent input() const { return Unfold{{}, window}.output(); }
  [[nodiscard]] Extent output() const { return window.output(channels); }
  [[nodiscard]] static WeightGroup weightGroup() { return groupOf(WeightRole::Window); }
  [[nodiscard]] Index fanIn() const { return window.rows.size * depthOfRow(); }
  [[nodiscard]] double multiplyAdds() const {
    return static_cast<double>(output().size()) * static_cast<double>(fanIn());
  }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    const auto row = [&](Index index, int) { apply(context.weights, x, y, context.samples, index, Write::Replace); };
    const double cost = multiplyAdds() * static_cast<double>(context.samples);
    if (context.helpers != nullptr && context.helpers->threadsFor(cost) > 1) {
      context.helpers->forEach(window.rows.to, cost, row);
    } else {
      for (Index index = 0; index < window.rows.to; ++index) row(index, 0);
    }
    return y;
  }

  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    const Index samples = context.samples;
    const auto [gradient, write, stride] = at.gradient;
    // Each sample may need a gradient of its own.
    const Index parts = gradient == nullptr ? 0 : stride > 0 ? samples : 1;
    for (Index part = 0; part < parts && (stride > 0 || write == Write::Replace); ++part)
      std::fill_n(gradient + part * stride + offset, channels * fanIn(), T{0});
    if (at.needsDx) std::fill_n(at.dx, input().size() * samples, T{0});
    for (Index row = 0; row < window.rows.to; ++row) {
      const MatrixView<const T> dy = rowOf(at.dy, samples, row);
      forEachBand(row, [&](Band band) {
        const MatrixView<const T> x = read(at.x, samples, band);
        for (Index part = 0; part < parts; ++part) {
          const Index width = x.cols / parts;
          multiply(weights(gradient + part * stride, band), dy.block(0, part * width, dy.rows, width),
                   x.block(0, part * width, x.rows, width).transposed(), Write::Add);
        }
        if (at.needsDx)
          multiply(read(at.dx, samples, band), weights(context.weights, band).transposed(), dy, Write::Add);
      });
    }
    return at.dx;
  }

  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    for (Index row = 0; row < window.rows.to; ++row) {
      if (at.dx != nullptr) apply(context.weights, at.dx, at.dy, context.samples, row, Write::Replace);
      if (at.direction != nullptr)
        apply(at.direction, at.x, at.dy, context.samples, row, at.dx != nullptr ? Write::Add : Write::Replace);
    }
    return at.dy;
  }

 private:
  // Rows of the window that read successive rows of the input.
  struct Band {
    Index tap;
    Index row;
    Index count;
  };

  [[nodiscard]] Index depthOfRow() const { return window.channels * window.cols.size; }

  // Rows that fall on the padding are left out.
  template <typename Visit>
  void forEachBand(Index row, const Visit& visit) const {
    const Span taps = window.rows.tapsAt(row);
    const Index count = window.rows.dilation == 1 ? taps.count() : 1;
    for (Index tap = taps.first; tap < taps.end; tap += count) visit(Band{tap, window.rows.at(row, tap), count});
  }

  template <typename T>
  MatrixView<T> weights(T* all, Band band) const {
    return {all + offset + band.tap * depthOfRow(), channels, band.count * depthOfRow(), fanIn()};
  }
  template <typename T>
  MatrixView<T> read(T* unfolded, Index samples, Band band) const {
    const Index width = samples * window.cols.to;
    return {unfolded + band.row * depthOfRow() * width, band.count * depthOfRow(), width};
  }
  template <typename T>
  MatrixView<T> rowOf(T* y, Index samples, Index row) const {
    const Index width = samples * window.cols.to;
    return {y + row * width, channels, width, window.rows.to * width};
  }

  template <typename T>
  void apply(const T* all, const T* x, T* y, Index samples, Index row, Write write) const {
    const MatrixView<T> to = rowOf(y, samples, row);
    forEachBand(row, [&](Band band) {
      multiply(to, weights(all, band), read(x, samples, band), write);
      write = Write::Add;
    });
    // A dilated window may straddle a short input.
    for (Index k = 0; k < channels && write == Write::Replace; ++k) std::fill_n(&to(k, 0), to.cols, T{0});
  }
};

}  // namespace modenet
