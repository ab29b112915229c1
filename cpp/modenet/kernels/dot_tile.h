#pragma once

#include <array>

#include "modenet/kernels/packet.h"
#include "modenet/kernels/product.h"

// The product for an a with contiguous rows and a b with contiguous columns: packets run along the depth,
// which must be at least one packet, and are summed across their lanes at the end.
namespace modenet::tiles {

template <int Rows, int Cols, typename T>
[[gnu::always_inline]] inline void dotTile(MatrixView<T> c, MatrixView<const T> a, MatrixView<const T> b, Write write) {
  using P = simd::Packet<T>;
  constexpr Index lanes = simd::lanes<P, T>;
  std::array<std::array<P, Cols>, Rows> sums{};
  const auto step = [&](Index k, const auto& filter) {
    std::array<P, Rows> left;
    for (int i = 0; i < Rows; ++i) left[i] = filter(simd::load<P>(a.data + i * a.rowStride + k));
    for (int j = 0; j < Cols; ++j) {
      const P right = simd::load<P>(b.data + j * b.colStride + k);
      for (int i = 0; i < Rows; ++i) sums[i][j] = simd::multiplyAdd(left[i], right, sums[i][j]);
    }
  };
  // What does not fill a packet is taken first, with the lanes past it zeroed.
  Index k = a.cols % lanes;
  if (k > 0) step(0, [k](P value) { return simd::keepWhere(simd::laneIndices<T>() < static_cast<T>(k), value); });
  MODENET_KEEP_ROLLED
  do {
    step(k, [](P value) { return value; });
    k += lanes;
  } while (k != a.cols);

  for (int i = 0; i < Rows; ++i) {
    T* out = c.data + i * c.rowStride;
    if constexpr (Cols % lanes == 0) {
      for (int j = 0; j < Cols; j += lanes) {
        const P total = simd::sumEach(&sums[i][j]);
        simd::store(out + j, write == Write::Add ? total + simd::load<P>(out + j) : total);
      }
    } else {
      for (int j = 0; j < Cols; ++j) out[j] = simd::sum(sums[i][j]) + (write == Write::Add ? out[j] : 0);
    }
  }
}

template <int Rows, int Cols, typename T>
[[gnu::noinline]] void dotTiles(const MatrixView<T>& cAll, const MatrixView<const T>& aAll,
                                const MatrixView<const T>& bAll, Write write) {
  // Copies, since the stores below could alias the views.
  const MatrixView<T> c = cAll;
  const MatrixView<const T> a = aAll;
  const MatrixView<const T> b = bAll;
  const Index tiledRows = c.rows / Rows * Rows;
  const Index tiledCols = c.cols / Cols * Cols;
  for (Index col = 0; col < tiledCols; col += Cols) {
    for (Index row = 0; row < tiledRows; row += Rows) {
      dotTile<Rows, Cols>(c.block(row, col, Rows, Cols), a.block(row, 0, Rows, a.cols), b.block(0, col, b.rows, Cols),
                          write);
    }
  }
  if constexpr (Rows > 1) {
    if (const Index left = c.rows - tiledRows; left > 0) {
      dotTiles<1, Cols>(c.block(tiledRows, 0, left, tiledCols), a.block(tiledRows, 0, left, a.cols), b, write);
    }
  }
  if constexpr (Rows > 1 && Cols > 1) {
    if (const Index left = c.cols - tiledCols; left > 0) {
      dotTiles<4, Cols / 2>(c.block(0, tiledCols, c.rows, left), a, b.block(0, tiledCols, b.rows, left), write);
    }
  }
}

template <typename T>
void dotProduct(const MatrixView<T>& c, const MatrixView<const T>& a, const MatrixView<const T>& b, Write write) {
  dotTiles<2, 4>(c, a, b, write);
}

}  // namespace modenet::tiles
