#include "modenet/kernels/copy.h"

#include <algorithm>
#include <array>

#include "modenet/kernels/packet.h"

namespace modenet {
namespace {

template <typename T>
void copyTransposed(MatrixView<T> to, MatrixView<const T> from) {
  using P = simd::Packet<T>;
  constexpr Index lanes = simd::lanes<P, T>;
  // The last square of each direction overlaps its neighbour.
  for (Index nextCol = 0; nextCol < to.cols; nextCol += lanes) {
    const Index col = std::min(nextCol, to.cols - lanes);
    for (Index nextRow = 0; nextRow < to.rows; nextRow += lanes) {
      const Index row = std::min(nextRow, to.rows - lanes);
      std::array<P, lanes> square;
      for (Index i = 0; i < lanes; ++i) square[i] = simd::load<P>(from.data + (col + i) * from.colStride + row);
      simd::transpose(square.data());
      for (Index i = 0; i < lanes; ++i) simd::store(to.data + (row + i) * to.rowStride + col, square[i]);
    }
  }
}

// Rows are short, and memory.copy leaves wasm for a call into the engine.
template <typename T>
void copyRows(MatrixView<T> to, MatrixView<const T> from) {
  for (Index row = 0; row < to.rows; ++row) {
    T* out = to.data + row * to.rowStride;
    const T* in = from.data + row * from.rowStride;
    simd::forEachOverlappingPacket<T>(
        to.cols, [=]<typename P>(P, Index i, auto) { simd::store(out + i, simd::load<P>(in + i)); });
  }
}

}  // namespace

template <typename T>
void copyMatrix(const MatrixView<T>& to, const ConstMatrixView<T>& from) {
  if (from.colStride == 1) {
    copyRows(to, from);
  } else if (from.rowStride == 1 && std::min(to.rows, to.cols) >= simd::lanes<simd::Packet<T>, T>) {
    copyTransposed(to, from);
  } else {
    for (Index row = 0; row < to.rows; ++row) {
      for (Index col = 0; col < to.cols; ++col) to(row, col) = from(row, col);
    }
  }
}

template <typename T>
void swapOuterAxes(T* to, const T* from, Index first, Index second, Index inner) {
  if (inner == 1) {
    copyMatrix<T>({to, second, first}, {from, second, first, 1, second});
    return;
  }
  for (Index i = 0; i < second; ++i) {
    copyRows<T>({to + i * first * inner, first, inner}, {from + i * inner, first, inner, second * inner});
  }
}

template void copyMatrix<float>(const MatrixView<float>&, const MatrixView<const float>&);
template void copyMatrix<double>(const MatrixView<double>&, const MatrixView<const double>&);
template void swapOuterAxes(float*, const float*, Index, Index, Index);
template void swapOuterAxes(double*, const double*, Index, Index, Index);

}  // namespace modenet
