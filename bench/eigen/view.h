#pragma once

#include <Eigen/Core>

#include "modenet/core/matrix_view.h"

namespace modenet {

// Eigen is fastest on contiguous columns, so it is given each matrix's transpose, in place.
template <typename T>
auto transposeOf(const MatrixView<T>& matrix) {
  using Matrix = std::conditional_t<std::is_const_v<T>, const Eigen::MatrixXd, Eigen::MatrixXd>;
  return Eigen::Map<Matrix, 0, Eigen::OuterStride<>>(matrix.data, matrix.cols, matrix.rows, matrix.rowStride);
}

}  // namespace modenet
