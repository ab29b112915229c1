#include "modenet/linalg/small_svd.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/gram.h"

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

// Reduces a symmetric matrix by reflections I − v·vᵀ, and leaves each v right of the diagonal in its row.
// Eigen's own reduction would bring a second set of product kernels into the download.
void tridiagonalize(Tensor& matrix, double* diagonal, double* below) {
  const Index n = matrix.rows();
  Tensor pairs({4, n});  // v, w, −w, −v
  for (Index k = 0; k < n; ++k) {
    diagonal[k] = matrix.row(k)[k];
    const Index size = n - k - 1;
    if (size == 0) break;
    double* v = matrix.row(k) + k + 1;
    const double length = std::sqrt(dot(v, v, size));
    if (length < 1e-100) {
      below[k] = 0;
      std::fill_n(v, size, 0.0);
      continue;
    }
    below[k] = std::copysign(length, -v[0]);
    v[0] -= below[k];
    scale(v, 1 / std::sqrt(-below[k] * v[0]), size);

    const MatrixView<double> rest = matrix.matrix().block(k + 1, k + 1, size, size);
    double* w = pairs.row(1);
    multiply<double>({w, size, 1}, rest, {v, size, 1});
    addScaled(w, w, -dot(w, v, size) / 2, v, size);
    for (Index i = 0; i < size; ++i) {
      pairs.row(0)[i] = v[i];
      pairs.row(2)[i] = -w[i];
      pairs.row(3)[i] = -v[i];
    }
    multiply(rest, pairs.matrix().block(0, 0, 2, size).transposed(), pairs.matrix().block(2, 0, 2, size), Write::Add);
  }
}

// The product of those reflections, first to last.
Tensor multiplyOut(const Tensor& reflectors) {
  const Index n = reflectors.rows();
  Tensor result = Tensor::identity(n);
  std::vector<double> along(n);
  for (Index k = n - 2; k >= 0; --k) {
    const Index size = n - k - 1;
    const double* v = reflectors.row(k) + k + 1;
    const MatrixView<double> rest = result.matrix().block(k + 1, k + 1, size, size);
    multiply<double>({along.data(), 1, size}, {v, 1, size}, rest);
    for (Index i = 0; i < size; ++i) addScaled(&rest(i, 0), &rest(i, 0), -v[i], along.data(), size);
  }
  return result;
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
  Tensor reflectors = gram;
  mirrorLowerTriangle(reflectors.matrix());
  // Eigen's iteration takes a matrix of about unit size.
  double unit = 0;
  for (Index i = 0; i < n; ++i) unit = std::max(unit, gram.row(i)[i]);
  if (unit == 0) return {std::vector<double>(n), Tensor::identity(n)};
  scale(reflectors.data(), 1 / unit, reflectors.size());
  Eigen::VectorXd diagonal(n);
  Eigen::VectorXd below(n - 1);
  tridiagonalize(reflectors, diagonal.data(), below.data());

  // Column-major, so that each eigenvector is contiguous.
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(diagonal, below);
  std::vector<double> squares(solver.eigenvalues().begin(), solver.eigenvalues().end());
  scale(squares.data(), unit, n);
  Spectrum spectrum = inFallingOrder(squares, {solver.eigenvectors().data(), n, n});
  spectrum.vectors = product(spectrum.vectors.matrix(), multiplyOut(reflectors).matrix().transposed());
  return spectrum;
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
