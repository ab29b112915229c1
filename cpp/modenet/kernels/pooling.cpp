#include "modenet/kernels/pooling.h"

#include <algorithm>

#include "modenet/kernels/strided.h"

namespace modenet {
namespace {

// The part of a block that one window covers.
struct Patch {
  Index first;
  Index rows;
  Index cols;
  Index rowStride;

  template <typename Visit>
  [[gnu::always_inline]] void forEachPlace(const Visit& visit) const {
    for (Index row = 0, start = first; row < rows; ++row, start += rowStride) {
      MODENET_KEEP_ROLLED
      for (Index at = start; at < start + cols; ++at) visit(at);
    }
  }
};

// Calls visit(P{}, its Stride in the block, its Stride in the result, place in the result, patch). P is a packet of
// windows that follow each other in a line and reach no padding; or else of one window in several lines; or a scalar.
// Where the last packet of a line would be short, it overlaps the one before if `Overlaps`. If not, the line's last
// window is never in such a packet, since that may touch the value after it.
template <typename T, bool Overlaps, typename Visit>
[[gnu::always_inline]] inline void forEachPatch(const Window window, Index samples, const Visit& visit) {
  constexpr Index lanes = simd::lanes<simd::Packet<T>, T>;
  const Slide rows = window.rows;
  Slide cols = window.cols;
  const Index rowStride = samples * cols.from;
  // Windows that tile a line go on into the next sample's.
  if (cols.from == cols.to * cols.stride && cols.size <= cols.stride) {
    cols.from *= samples;
    cols.to *= samples;
  }
  const Span whole{cols.positionsOf(0).first, cols.positionsOf(cols.size - 1).end};
  const Index packed = whole.count() < lanes ? 0 : Overlaps ? whole.count() : (whole.count() - 1) / lanes * lanes;
  const Span packets = packed == 0 ? Span{0, 0} : Span{whole.first, whole.first + packed};
  const Index lines = rowStride / cols.from;
  // A wide window is better off alone, with packets along its taps.
  const Index packedLines = cols.size < 2 * lanes ? lines / lanes * lanes : 0;
  const simd::Stride<1> next;
  for (Index row = 0; row < rows.to; ++row) {
    const Span down = rows.tapsAt(row);
    for (Index channel = 0; channel < window.channels; ++channel) {
      const Index top = (channel * rows.from + rows.at(row, down.first)) * rowStride;
      const Index pooled = (channel * rows.to + row) * lines * cols.to;
      simd::withStride<T>(cols.stride, [&](auto stride) {
        for (Index line = 0; line < lines && packed > 0; ++line) {
          for (Index start = packets.first; start < packets.end; start += lanes) {
            const Index col = std::min(start, packets.end - lanes);
            visit(simd::Packet<T>{}, stride, next, pooled + line * cols.to + col,
                  Patch{top + line * cols.from + cols.at(col, 0), down.count(), cols.size, rowStride});
          }
        }
      });
      for (const Span rest : {Span{0, packets.first}, Span{packets.end, cols.to}}) {
        for (Index col = rest.first; col < rest.end; ++col) {
          const Index left = std::max<Index>(cols.at(col, 0), 0);
          const Index width = std::min(cols.at(col, cols.size), cols.from) - left;
          const auto visitAt = [&](Index line, auto... how) {
            visit(how..., pooled + line * cols.to + col,
                  Patch{top + line * cols.from + left, down.count(), width, rowStride});
          };
          for (Index line = 0; line < packedLines; line += lanes)
            visitAt(line, simd::Packet<T>{}, simd::Stride<0>{cols.from}, simd::Stride<0>{cols.to});
          for (Index line = packedLines; line < lines; ++line) visitAt(line, T{}, next, next);
        }
      }
    }
  }
}

// One wide window, such as a global one, has its packets along the taps.
template <typename T>
T sumOver(const T* values, Patch patch) {
  simd::Packet<T> sums{};
  T sum = 0;
  for (Index row = 0; row < patch.rows; ++row) {
    simd::forEachPacket<T>(patch.cols, [&]<typename P>(P, Index i) {
      const P value = simd::load<P>(values + patch.first + row * patch.rowStride + i);
      if constexpr (std::is_same_v<P, T>) {
        sum += value;
      } else {
        sums += value;
      }
    });
  }
  return sum + simd::sum(sums);
}

}  // namespace

template <typename T>
void poolWindows(Pooling pooling, T* pooled, const T* values, const T* ranked, const Window& window, Index samples) {
  forEachPatch<T, true>(window, samples, [=]<typename P>(P result, auto stride, auto out, Index i, Patch patch) {
    if (pooling == Pooling::Max) {
      P most = stride.template load<P>(ranked + patch.first);
      result = stride.template load<P>(values + patch.first);
      patch.forEachPlace([&](Index at) {
        const P rank = stride.template load<P>(ranked + at);
        if (ranked != values) result = most < rank ? stride.template load<P>(values + at) : result;
        most = simd::atLeast(most, rank);
      });
      return out.store(pooled + i, ranked != values ? result : most);
    }
    if constexpr (std::is_same_v<P, T>) {
      result = sumOver(values, patch);
    } else {
      patch.forEachPlace([&](Index at) { result += stride.template load<P>(values + at); });
    }
    out.store(pooled + i, result / static_cast<T>(patch.rows * patch.cols));
  });
}

template <typename T>
void spreadOverWindows(Pooling pooling, T* values, const T* pooled, const T* ranked, const T* largest,
                       const Window& window, Index samples) {
  std::fill_n(values, window.input().size() * samples, T{0});
  forEachPatch<T, false>(window, samples, [=]<typename P>(P, auto stride, auto out, Index i, Patch patch) {
    P left = out.template load<P>(pooled + i);
    if (pooling == Pooling::Max) {
      return patch.forEachPlace([&, most = out.template load<P>(largest + i)](Index at) {
        const P taken = simd::keepWhere(stride.template load<P>(ranked + at) == most, left);
        stride.add(values + at, taken);
        left -= taken;
      });
    }
    const P share = left / static_cast<T>(patch.rows * patch.cols);
    if constexpr (std::is_same_v<P, T>) {
      for (Index row = 0; row < patch.rows; ++row) {
        T* line = values + patch.first + row * patch.rowStride;
        simd::forEachPacket<T>(patch.cols,
                               [=]<typename Q>(Q, Index k) { simd::store(line + k, simd::load<Q>(line + k) + share); });
      }
    } else {
      patch.forEachPlace([=](Index at) { stride.add(values + at, share); });
    }
  });
}

template void poolWindows(Pooling, float*, const float*, const float*, const Window&, Index);
template void poolWindows(Pooling, double*, const double*, const double*, const Window&, Index);
template void spreadOverWindows(Pooling, float*, const float*, const float*, const float*, const Window&, Index);
template void spreadOverWindows(Pooling, double*, const double*, const double*, const double*, const Window&, Index);

}  // namespace modenet
