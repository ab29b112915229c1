#pragma once

#include <Eigen/Core>

#include "modenet/core/matrix_view.h"

namespace modenet {

template <typename T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <typename T>
using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

// Elementwise arithmetic on `size` numbers in place.
template <typename T>
auto asArray(T* data, Index size) {
  using Array = Eigen::Array<std::remove_const_t<T>, Eigen::Dynamic, 1>;
  return Eigen::Map<std::conditional_t<std::is_const_v<T>, const Array, Array>>(data, size);
}

// Any Eigen matrix, map or block as an operand of the kernels.
template <typename Dense>
auto view(Dense&& matrix) {
  using Scalar = std::remove_pointer_t<decltype(matrix.data())>;
  return MatrixView<Scalar>{matrix.data(), matrix.rows(), matrix.cols(), matrix.rowStride(), matrix.colStride()};
}

}  // namespace modenet
