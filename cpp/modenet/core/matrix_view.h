#pragma once

#include <type_traits>

#include "modenet/core/shape.h"

namespace modenet {

// A matrix in someone else's memory. It needs no Eigen header, which keeps most files quick to compile.
template <typename T>
struct MatrixView {
  T* data;
  Index rows;
  Index cols;
  Index rowStride = cols;
  Index colStride = 1;

  T& operator()(Index row, Index col) const { return data[row * rowStride + col * colStride]; }
  [[nodiscard]] MatrixView transposed() const { return {data, cols, rows, colStride, rowStride}; }
  [[nodiscard]] MatrixView block(Index row, Index col, Index height, Index width) const {
    return {data + row * rowStride + col * colStride, height, width, rowStride, colStride};
  }
  operator MatrixView<const T>() const { return {data, rows, cols, rowStride, colStride}; }
};

// For parameters: takes a MatrixView<T> as well, and leaves T to be deduced from another argument.
template <typename T>
using ConstMatrixView = std::type_identity_t<MatrixView<const T>>;

}  // namespace modenet
