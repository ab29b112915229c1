#include <Eigen/SVD>

#include "modenet/kernels/elementwise.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/dense.h"
#include "modenet/linalg/lq.h"
#include "modenet/linalg/square_svd.h"
#include "tensor_support.h"

namespace modenet {
namespace {

TEST(Cholesky, FactorsAndSolvesBelowAtAndAboveTheBlock) {
  ThreadPool pool(3);
  for (const Index n : {1, 5, 23, 24, 25, 49, 200}) {
    const Tensor rows = noise({n, n + 3}, n);
    const Tensor matrix = product(rows.matrix(), rows.matrix().transposed());
    const Tensor solution = noise({n, 1}, 2);
    Tensor x = product(matrix.matrix(), solution.matrix());
    Tensor factor = matrix;
    ASSERT_TRUE(factorCholesky(factor.matrix(), pool));
    solveCholesky(factor.matrix(), x.data());
    EXPECT_LT(relativeDistance(x, solution), 1e-9) << n;

    factor = matrix;
    factor.row(n - 1)[n - 1] = -1;
    EXPECT_FALSE(factorCholesky(factor.matrix(), pool));
  }
}

TEST(Lq, KeepsTheGramMatrixOverSeveralPanels) {
  ThreadPool pool(3);
  for (const Index n : {1, 11, 12, 13, 40, 250}) {
    const Tensor rows = noise({n, 50}, n);
    Tensor scratch = rows;
    Tensor lower = Tensor::zeros({n, n});
    absorbPanel(lower.matrix(), scratch.matrix().block(0, 0, n, 49), pool);
    absorbPanel(lower.matrix(), scratch.matrix().block(0, 49, n, 1), pool);
    EXPECT_LT(relativeDistance(product(lower.matrix(), lower.matrix().transposed()),
                               product(rows.matrix(), rows.matrix().transposed())),
              1e-14);
  }
}

TEST(Dense, OrthonormalizesDependentRows) {
  Tensor rows = Tensor::zeros({4, 4});
  rows.row(1)[0] = rows.row(2)[0] = rows.row(3)[0] = 2;
  orthonormalizeRows(rows);
  EXPECT_LT(departureFromOrthonormal(rows), 1e-14);
}

TEST(Dense, KeepsEachRowsDirectionAndTheSpanOfThoseBefore) {
  for (const Shape& shape : {Shape{1, 1}, {5, 5}, {7, 300}}) {
    const Tensor rows = noise(shape, 1);
    Tensor basis = rows;
    orthonormalizeRows(basis);
    EXPECT_LT(departureFromOrthonormal(basis), 1e-14);
    const Tensor lower = product(rows.matrix(), basis.matrix().transposed());
    for (Index i = 0; i < lower.rows(); ++i) {
      EXPECT_GT(lower.row(i)[i], 0);
      for (Index j = i + 1; j < lower.cols(); ++j) EXPECT_NEAR(lower.row(i)[j], 0, 1e-13);
    }
  }
}

TEST(Dense, FitsRowsUnlessTheBasisIsDependent) {
  Tensor basis = noise({4, 9}, 1);
  const Tensor mix = noise({3, 4}, 2);
  const Tensor targets = product(mix.matrix(), basis.matrix());
  EXPECT_LT(relativeDistance(fitRows(basis, targets).value_or(Tensor()), mix), 1e-14);
  std::copy_n(basis.row(0), 9, basis.row(3));
  EXPECT_FALSE(fitRows(basis, targets).has_value());
}

// Eigen's Jacobi SVD is the reference for the values. Each vector must be orthogonal to the others after the matrix
// too.
void expectSvd(const Tensor& matrix, ThreadPool& pool) {
  const Index n = matrix.rows();
  const Eigen::MatrixXd copy = Eigen::Map<const Eigen::MatrixXd>(matrix.data(), n, n);
  const Eigen::VectorXd expected = Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::NoQRPreconditioner>(copy).singularValues();
  const double unit = expected[0];
  const SquareSvd svd(matrix, pool);
  const Tensor vectors = svd.vectors(n, pool);
  EXPECT_LT(departureFromOrthonormal(vectors), 1e-14);
  const Tensor turned = product(vectors.matrix(), matrix.matrix());
  const Tensor overlaps = product(turned.matrix(), turned.matrix().transposed());
  for (Index i = 0; i < n; ++i) {
    ASSERT_NEAR(svd.values()[i], expected[i], 1e-13 * unit) << i << " of " << n;
    ASSERT_NEAR(std::sqrt(overlaps.row(i)[i]), expected[i], 1e-13 * unit) << i << " of " << n;
    for (Index j = 0; j < i; ++j) ASSERT_NEAR(overlaps.row(i)[j], 0, 1e-13 * unit * (expected[j] + 1e-13 * unit));
  }
}

TEST(SquareSvd, MatchesJacobiOnSparseGradedAndRepeatedSpectra) {
  ThreadPool pool;
  Random random(1);
  for (int round = 0; round < 600; ++round) {
    const Index n = 1 + random.below(round % 10 == 0 ? 40 : 9);
    Tensor matrix = noise({n, n}, round);
    const double unit = std::pow(10, random.uniform(-30, 30));
    for (Index i = 0; i < n * n; ++i) {
      const Index row = i / n;
      const Index col = i % n;
      const double value = matrix.data()[i];
      const double banded = col == row || col == row + 1 ? value : 0;
      const std::array kinds{value,
                             std::round(0.6 * value),
                             std::round(1.5 * banded),
                             banded * std::pow(10, random.uniform(-20, 0)),
                             value * std::pow(0.1, row + col),
                             value * std::pow(0.1, 2 * n - row - col),
                             static_cast<double>(row == col) + 1e-9 * value};
      matrix.data()[i] = unit * kinds[round % kinds.size()];
    }
    SCOPED_TRACE(round);
    expectSvd(matrix, pool);
  }
}

TEST(SquareSvd, ConvergesOnValuesThatDifferOnlyByRounding) {
  ThreadPool pool;
  Random random(2);
  for (int round = 0; round < 20000; ++round) {
    const Index n = 2 + random.below(4);
    Tensor matrix = noise({n, n}, round);
    orthonormalizeRows(matrix);
    scale(matrix.data(), random.uniform(1, 2), matrix.size());
    const SquareSvd svd(matrix, pool);
    ASSERT_NEAR(svd.values().back() / svd.values().front(), 1, 1e-14);
  }
}

// A projection of a tensor can be all rounding error, and far smaller than the tensor.
TEST(SquareSvd, TakesATinyMatrix) {
  ThreadPool pool;
  Tensor matrix = noise({6, 6}, 1);
  scale(matrix.data(), 1e-80, matrix.size());
  expectSvd(matrix, pool);
}

TEST(SquareSvd, SharesALargeMatrixAmongThreads) {
  ThreadPool pool(3);
  expectSvd(noise({230, 230}, 1), pool);
}

}  // namespace
}  // namespace modenet
