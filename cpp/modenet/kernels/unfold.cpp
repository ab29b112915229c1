#include "modenet/kernels/unfold.h"

#include <algorithm>
#include <array>

#include "modenet/kernels/strided.h"

namespace modenet {
namespace {

// Their masks take a kilobyte of the stack.
constexpr Index valuesInPiece = 256;

// One tap's copy of a line, or of several samples' lines that follow each other: value i is that at i·stride, if its
// position within its own line is among the `inside`.
struct TapRun {
  TapRun(const Window& window, Index tap, Index samples)
      // Where the stride divides a line, it leads on into the next sample's, and short lines make one long run.
      : joined(window.cols.from == window.cols.to * window.cols.stride ? samples : 1),
        length(joined * window.cols.to),
        inside(window.cols.positionsOf(tap)),
        read(inside.count() == 0 ? Span{0, 0} : Span{inside.first, length - window.cols.to + inside.end}) {}

  Index joined;
  Index length;
  Span inside;
  Span read;  // from its first value inside to its last
};

// Calls visit(place in the unfolded block, place in the block) for the start of each of a tap's runs.
template <typename Visit>
[[gnu::always_inline]] inline void forEachRun(const Window window, Index tap, Index samples, Index joined,
                                              const Visit& visit) {
  const Slide cols = window.cols;
  for (Index sample = 0; sample < samples; sample += joined) {
    for (Index row = 0; row < window.rows.from; ++row) {
      Index copy = ((row * window.channels * cols.size + tap) * samples + sample) * cols.to;
      Index original = (row * samples + sample) * cols.from + cols.at(0, tap);
      MODENET_KEEP_ROLLED
      for (Index channel = 0; channel < window.channels; ++channel) {
        visit(copy, original);
        copy += cols.size * samples * cols.to;
        original += window.rows.from * samples * cols.from;
      }
    }
  }
}

// Calls use(piece, mask) along what a run reads, where mask[i] is 1 if the piece's value i is inside, and else 0.
template <typename T, typename Use>
[[gnu::always_inline]] inline void forEachPiece(const TapRun& run, Index period, const Use& use) {
  std::array<T, valuesInPiece> mask;
  for (Span piece{run.read.first, run.read.first}; piece.end < run.read.end;) {
    piece = {piece.end, std::min(run.read.end, piece.end + valuesInPiece)};
    simd::forEachPacket<T>(piece.count(), [&](auto zero, Index i) { simd::store(&mask[i], zero + 1); });
    // What lies outside is from the end of one line's inside to the start of the next one's.
    for (Index line = (piece.first / period - 1) * period; line < piece.end; line += period) {
      MODENET_KEEP_ROLLED
      for (Index i = std::max(line + run.inside.end, piece.first);
           i < std::min(line + period + run.inside.first, piece.end); ++i)
        mask[i - piece.first] = 0;
    }
    use(piece, mask.data());
  }
}

}  // namespace

template <typename T>
void unfoldColumns(T* unfolded, const T* block, const Window& window, Index samples) {
  using P = simd::Packet<T>;
  constexpr Index lanes = simd::lanes<P, T>;
  for (Index tap = 0; tap < window.cols.size; ++tap) {
    const TapRun run(window, tap, samples);
    for (const Span padding : {Span{0, run.read.first}, Span{run.read.end, run.length}}) {
      if (padding.count() == 0) continue;
      forEachRun(window, tap, samples, run.joined, [=](Index copy, Index) {
        simd::forEachPacket<T>(padding.count(),
                               [=](auto zero, Index i) { simd::store(unfolded + copy + padding.first + i, zero); });
      });
    }
    forEachPiece<T>(run, window.cols.to, [&](Span piece, const T* mask) {
      simd::withStride<T>(window.cols.stride, [&](auto stride) {
        const Index last = piece.count() - lanes;
        forEachRun(window, tap, samples, run.joined, [=](Index copy, Index original) {
          T* to = unfolded + copy + piece.first;
          const T* from = block + (original + piece.first * stride.value);
          const auto copyAt = [=](Index i) {
            simd::store(to + i, simd::keepWhere(simd::load<P>(mask + i) > P{},
                                                stride.template load<P>(from + i * stride.value)));
          };
          MODENET_KEEP_ROLLED
          for (Index i = 0; i < last; i += lanes) copyAt(i);
          if (last >= 0) return copyAt(last);
          MODENET_KEEP_ROLLED
          for (Index i = 0; i < piece.count(); ++i) to[i] = mask[i] > 0 ? from[i * stride.value] : 0;
        });
      });
    });
  }
}

template <typename T>
void foldColumns(T* block, const T* unfolded, const Window& window, Index samples) {
  using P = simd::Packet<T>;
  constexpr Index lanes = simd::lanes<P, T>;
  std::fill_n(block, window.input().size() * samples, T{0});
  for (Index tap = 0; tap < window.cols.size; ++tap) {
    const TapRun run(window, tap, samples);
    forEachPiece<T>(run, window.cols.to, [&](Span piece, const T* mask) {
      simd::withStride<T>(window.cols.stride, [&](auto stride) {
        forEachRun(window, tap, samples, run.joined, [=](Index copy, Index original) {
          const T* from = unfolded + copy + piece.first;
          T* to = block + (original + piece.first * stride.value);
          Index i = 0;
          // No packet holds the last value, since it may touch the one after that.
          MODENET_KEEP_ROLLED
          for (; i + lanes < piece.count(); i += lanes)
            stride.add(to + i * stride.value, simd::load<P>(mask + i) * simd::load<P>(from + i));
          MODENET_KEEP_ROLLED
          for (; i < piece.count(); ++i) to[i * stride.value] += mask[i] * from[i];
        });
      });
    });
  }
}

template void unfoldColumns(float*, const float*, const Window&, Index);
template void unfoldColumns(double*, const double*, const Window&, Index);
template void foldColumns(float*, const float*, const Window&, Index);
template void foldColumns(double*, const double*, const Window&, Index);

}  // namespace modenet
