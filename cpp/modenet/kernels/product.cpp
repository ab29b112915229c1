#include "modenet/kernels/product.h"

#include <algorithm>
#include <array>
#include <bit>

#include "modenet/core/buffer.h"
#include "modenet/kernels/broadcast_tile.h"
#include "modenet/kernels/copy.h"
#include "modenet/kernels/dot_tile.h"

namespace modenet {
namespace {

// A panel of b this large stays in the first-level cache beside the rows of a that pass by it.
constexpr Index panelBytes = 16 * 1024;

// The size of the fewest equal parts of `size` that are at most `limit`, rounded up to whole packets.
constexpr Index evenPart(Index size, Index limit) {
  return size <= limit ? size : divideRoundingUp(divideRoundingUp(size, divideRoundingUp(size, limit)), 4) * 4;
}

// Copies b, a panel at a time, into contiguous rows.
template <typename T>
[[gnu::noinline]] void packedProduct(const MatrixView<T>& c, const MatrixView<const T>& a, const MatrixView<const T>& b,
                                     Write write) {
  constexpr Index capacity = panelBytes / sizeof(T);
  alignas(cacheLineBytes) std::array<T, capacity> storage;
  const Index depth = evenPart(b.rows, capacity / 32);
  const Index width = evenPart(b.cols, capacity / depth / 4 * 4);
  for (Index k = 0; k < b.rows; k += depth) {
    for (Index col = 0; col < b.cols; col += width) {
      const MatrixView<T> panel{storage.data(), std::min(depth, b.rows - k), std::min(width, b.cols - col)};
      copyMatrix(panel, b.block(k, col, panel.rows, panel.cols));
      tiles::broadcastProduct<T>(c.block(0, col, c.rows, panel.cols), a.block(0, k, a.rows, panel.rows), panel,
                                 k == 0 ? write : Write::Add);
    }
  }
}

// Runs a kernel on slabs of the depth, so that the strip of b that it reuses stays in cache.
template <typename T, typename Kernel>
void inSlabs(const MatrixView<T>& c, const MatrixView<const T>& a, const MatrixView<const T>& b, Write write,
             Index limit, const Kernel& kernel) {
  const Index depth = evenPart(b.rows, limit);
  for (Index k = 0; k < b.rows;) {
    // A remainder joins the last slab, because the dot kernel needs at least one packet.
    const Index taken = b.rows - k < depth + 4 ? b.rows - k : depth;
    kernel(c, a.block(0, k, a.rows, taken), b.block(k, 0, taken, b.cols), k == 0 ? write : Write::Add);
    k += taken;
  }
}

// How many rows of a strip of b stay in the first-level cache. Rows that lie a large power of two apart fall into few
// of its sets, and evict each other.
template <typename T>
Index rowsInCache(const MatrixView<const T>& b) {
  const auto bytes = static_cast<std::size_t>(b.rowStride) * sizeof(T);
  return 24 * 1024 >> std::countr_zero(bytes | 4096);
}

template <typename T>
void multiplyIntoRows(const MatrixView<T>& c, const MatrixView<const T>& a, const MatrixView<const T>& b, Write write) {
  constexpr Index lanes = simd::lanes<simd::Packet<T>, T>;
  const bool rowsOfB = b.colStride == 1 || b.cols == 1;
  // Summing lanes costs by the element of c, and transposing by the element of b: take the smaller.
  const bool dotIsCheaper = c.cols < lanes || (!rowsOfB && b.rows >= 2 * c.rows);
  if (a.colStride == 1 && b.rowStride == 1 && b.rows >= lanes && dotIsCheaper) {
    inSlabs(c, a, b, write, panelBytes / 4 / sizeof(T), tiles::dotProduct<T>);
  } else if (rowsOfB && !(c.rows >= 12 && b.rows > rowsInCache(b))) {
    // A transposed a takes a cache line of its own at each step along the depth.
    inSlabs(c, a, b, write, a.colStride == 1 ? 256 : 64, tiles::broadcastProduct<T>);
  } else {
    packedProduct(c, a, b, write);
  }
}

}  // namespace

template <typename T>
void multiply(const MatrixView<T>& c, const ConstMatrixView<T>& a, const ConstMatrixView<T>& b, Write write) {
  const bool columnTimesColumns = c.cols == 1 && c.rowStride == 1 && a.rowStride == 1;
  if (c.colStride != 1 || columnTimesColumns) {
    multiplyIntoRows(c.transposed(), b.transposed(), a.transposed(), write);
  } else {
    multiplyIntoRows(c, a, b, write);
  }
}

template void multiply<float>(const MatrixView<float>&, const MatrixView<const float>&, const MatrixView<const float>&,
                              Write);
template void multiply<double>(const MatrixView<double>&, const MatrixView<const double>&,
                               const MatrixView<const double>&, Write);

}  // namespace modenet
