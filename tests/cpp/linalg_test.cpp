#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/lq.h"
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
  for (const Index n : {1, 11, 12, 13, 40}) {
    const Tensor rows = noise({n, 50}, n);
    Tensor scratch = rows;
    Tensor lower = Tensor::zeros({n, n});
    absorbPanel(lower.matrix(), scratch.matrix().block(0, 0, n, 49));
    absorbPanel(lower.matrix(), scratch.matrix().block(0, 49, n, 1));
    EXPECT_LT(relativeDistance(product(lower.matrix(), lower.matrix().transposed()),
                               product(rows.matrix(), rows.matrix().transposed())),
              1e-14);
  }
}

TEST(Lq, OrthonormalizesDependentRows) {
  Tensor rows = Tensor::zeros({4, 4});
  rows.row(1)[0] = rows.row(2)[0] = rows.row(3)[0] = 2;
  orthonormalizeRows(rows.matrix());
  EXPECT_LT(departureFromOrthonormal(rows), 1e-14);
}

}  // namespace
}  // namespace modenet
