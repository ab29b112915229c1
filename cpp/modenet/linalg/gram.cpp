#include "modenet/linalg/gram.h"

#include <algorithm>

#include "modenet/kernels/product.h"

namespace modenet {

void addGram(const MatrixView<double>& gram, const MatrixView<const double>& rows) {
  // Narrow bands waste little above the diagonal.
  const Index band = gram.rows > 96 ? 12 : 6;
  for (Index first = 0; first < gram.rows; first += band) {
    const Index end = std::min(first + band, gram.rows);
    multiply(gram.block(first, 0, end - first, end), rows.block(first, 0, end - first, rows.cols),
             rows.block(0, 0, end, rows.cols).transposed(), Write::Add);
  }
}

void mirrorLowerTriangle(const MatrixView<double>& matrix) {
  for (Index row = 0; row < matrix.rows; ++row) {
    for (Index col = 0; col < row; ++col) matrix(col, row) = matrix(row, col);
  }
}

}  // namespace modenet
