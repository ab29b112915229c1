#include "modenet/linalg/small_svd.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "modenet/core/eigen.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {
namespace {

constexpr int maxSweeps = 40;

// One-sided Jacobi: rotates pairs of rows until all are orthogonal, and the rows of `vectors` along with them.
// Returns the rows' squared lengths.
std::vector<double> orthogonalize(Tensor& rows, Tensor& vectors) {
  const Index n = rows.rows();
  std::vector<double> squares(n);
  for (Index i = 0; i < n; ++i) squares[i] = dot(rows.row(i), rows.row(i), n);
  // A rotation that moves less than rounding has already blurred is not worth making.
  const double blur = 1e-31 * std::ranges::max(squares);
  bool rotated = true;
  for (int sweep = 0; rotated && sweep < maxSweeps; ++sweep) {
    rotated = false;
    for (Index i = 0; i < n; ++i) {
      for (Index j = i + 1; j < n; ++j) {
        const double larger = std::max(squares[i], squares[j]);
        if (larger <= 1000 * blur) continue;
        const double overlap = dot(rows.row(i), rows.row(j), n);
        if (std::abs(overlap) <= 4 * std::sqrt(blur) * std::sqrt(larger)) continue;
        Eigen::JacobiRotation<double> rotation;
        rotation.makeJacobi(squares[i], overlap, squares[j]);
        for (Tensor* matrix : {&rows, &vectors}) rotate(matrix->row(i), matrix->row(j), rotation.c(), rotation.s(), n);
        for (const Index k : {i, j}) squares[k] = dot(rows.row(k), rows.row(k), n);
        rotated = true;
      }
    }
  }
  return squares;
}

Spectrum inFallingOrder(const std::vector<double>& squares, const MatrixView<const double>& vectors) {
  std::vector<double> remaining = squares;
  Spectrum spectrum{{}, Tensor({vectors.rows, vectors.cols})};
  for (Index rank = 0; rank < vectors.rows; ++rank) {
    const auto largest = std::ranges::max_element(remaining);
    spectrum.values.push_back(std::sqrt(std::max(*largest, 0.0)));
    std::copy_n(&vectors(largest - remaining.begin(), 0), vectors.cols, spectrum.vectors.row(rank));
    *largest = -HUGE_VAL;
  }
  return spectrum;
}

}  // namespace

Spectrum spectrumOfGram(const Tensor& gram) {
  const Index n = gram.rows();
  // Column-major, so that each eigenvector is contiguous.
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(Eigen::Map<const Matrix<double>>(gram.data(), n, n));
  return inFallingOrder({solver.eigenvalues().begin(), solver.eigenvalues().end()}, {solver.eigenvectors().data(), n, n});
}

// Eigen's BDCSVD would add a quarter to the download. Its eigenvectors of the Gram matrix are already right for the
// large values, which leaves Jacobi little to do.
Spectrum spectrumOfSquare(const Tensor& matrix) {
  Tensor vectors = spectrumOfGram(product(matrix.matrix(), matrix.matrix().transposed())).vectors;
  Tensor rows = product(vectors.matrix(), matrix.matrix());
  const std::vector<double> squares = orthogonalize(rows, vectors);
  return inFallingOrder(squares, vectors.matrix());
}

}  // namespace modenet
