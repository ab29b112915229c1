#pragma once

#include <array>

#include "modenet/kernels/packet.h"
#include "modenet/kernels/product.h"

// The product for a b whose rows are contiguous: each element of a is broadcast against packets of b.
// Browsers have 15 vector registers on x86 and hoist every load of a loop body, so they spill on tiles past
// 3×3 and 2×4 packets, and on any loop that is unrolled along the depth.
namespace modenet::tiles {

// The last packet starts `last` columns in. Where the width is no whole number of packets, it overlaps its
// neighbour; both compute the shared columns alike, so no padding or masks are needed.
template <typename P, int Rows, int Packets, typename T>
[[gnu::always_inline]] inline void broadcastTile(MatrixView<T> c, MatrixView<const T> a, MatrixView<const T> b,
                                                 Index last, Write write) {
  const auto column = [last](int packet) { return packet == Packets - 1 ? last : packet * simd::lanes<P, T>; };
  std::array<std::array<P, Packets>, Rows> sums{};
  if (write == Write::Add) {
    for (int i = 0; i < Rows; ++i) {
      for (int j = 0; j < Packets; ++j) sums[i][j] = simd::load<P>(c.data + i * c.rowStride + column(j));
    }
  }
  Index k = 0;
  MODENET_KEEP_ROLLED
  do {
    std::array<P, Packets> right;
    for (int j = 0; j < Packets; ++j) right[j] = simd::load<P>(b.data + k * b.rowStride + column(j));
    for (int i = 0; i < Rows; ++i) {
      const P left = simd::broadcast<P>(a(i, k));
      for (int j = 0; j < Packets; ++j) sums[i][j] = simd::multiplyAdd(left, right[j], sums[i][j]);
    }
  } while (++k != a.cols);
  for (int i = 0; i < Rows; ++i) {
    for (int j = 0; j < Packets; ++j) simd::store(c.data + i * c.rowStride + column(j), sums[i][j]);
  }
}

// The columns [first, end) of c, in strips of `Packets` packets. A ragged range is one strip that is a little narrower.
template <typename P, int Rows, int Packets, bool Ragged, typename T>
[[gnu::noinline]] void broadcastStrips(const MatrixView<T>& cAll, const MatrixView<const T>& aAll,
                                       const MatrixView<const T>& bAll, Index first, Index end, Write write) {
  constexpr Index lanes = simd::lanes<P, T>;
  constexpr Index width = Packets * lanes;
  // Copies, since the stores below could alias the views.
  const MatrixView<T> c = cAll;
  const MatrixView<const T> a = aAll;
  const MatrixView<const T> b = bAll;
  const Index last = (Ragged ? end - first : width) - lanes;
  const Index tiledRows = c.rows / Rows * Rows;
  for (Index col = first; col < end; col += width) {
    for (Index row = 0; row < tiledRows; row += Rows) {
      broadcastTile<P, Rows, Packets>(c.block(row, col, Rows, width), a.block(row, 0, Rows, a.cols),
                                      b.block(0, col, b.rows, width), last, write);
    }
  }
  if constexpr (Rows > 1) {
    if (const Index left = c.rows - tiledRows; left > 0) {
      broadcastStrips<P, Rows == 3 ? 2 : Rows / 2, Packets, Ragged>(
          c.block(tiledRows, 0, left, c.cols), a.block(tiledRows, 0, left, a.cols), b, first, end, write);
    }
  }
}

// A single row, as one sample's often is, goes straight to its own tile and not through each of the taller ones.
template <typename P, int Rows, int Packets, bool Ragged, typename T>
void tallestStrips(const MatrixView<T>& c, const MatrixView<const T>& a, const MatrixView<const T>& b, Index first,
                   Index end, Write write) {
  if (c.rows == 1) return broadcastStrips<P, 1, Packets, Ragged>(c, a, b, first, end, write);
  broadcastStrips<P, Rows, Packets, Ragged>(c, a, b, first, end, write);
}

template <bool Ragged, typename T>
void broadcastStripsOf(Index packets, const MatrixView<T>& c, const MatrixView<const T>& a,
                       const MatrixView<const T>& b, Index first, Index end, Write write) {
  using P = simd::Packet<T>;
  if (packets == 4) {
    tallestStrips<P, 2, 4, Ragged>(c, a, b, first, end, write);
  } else if (packets == 3) {
    tallestStrips<P, Ragged && !simd::hasFusedMultiplyAdd ? 2 : 3, 3, Ragged>(c, a, b, first, end, write);
  } else if (packets == 2) {
    tallestStrips<P, 4, 2, Ragged>(c, a, b, first, end, write);
  } else {
    tallestStrips<P, 4, 1, false>(c, a, b, first, end, write);
  }
}

template <typename T>
void broadcastProduct(const MatrixView<T>& c, const MatrixView<const T>& a, const MatrixView<const T>& b, Write write) {
  constexpr Index lanes = simd::lanes<simd::Packet<T>, T>;
  // An odd column of doubles is as cheap alone as in an overlapping packet, which saves a set of kernels.
  const Index cols = c.cols < lanes || lanes == 2 ? c.cols / lanes * lanes : c.cols;
  if (cols < c.cols) tallestStrips<T, 4, 1, false>(c, a, b, cols, c.cols, write);
  // Strips of three packets are a little faster where their tiles of three rows leave nothing over.
  const Index preferred = c.rows % 3 == 0 ? 3 : 4;
  Index packets = divideRoundingUp(cols, lanes);
  Index col = 0;
  if (packets > 8) {
    const Index bulk = (packets - 6) / preferred * preferred;
    col = bulk * lanes;
    packets -= bulk;
    broadcastStripsOf<false>(preferred, c, a, b, 0, col, write);
  }
  // The rest is split evenly, so that no strip is left with a single packet.
  for (Index strips = divideRoundingUp(packets, 4); strips > 0; --strips) {
    const Index taken = packets / strips;
    const Index end = col + taken * lanes;
    if (end > cols) {
      broadcastStripsOf<(lanes > 2)>(taken, c, a, b, col, cols, write);
    } else {
      broadcastStripsOf<false>(taken, c, a, b, col, end, write);
    }
    col = end;
    packets -= taken;
  }
}

}  // namespace modenet::tiles
