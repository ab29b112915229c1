#include "modenet/kernels/product.h"

#include "support.h"

namespace modenet {
namespace {

// A matrix inside a wider one, so that a write past its edge shows.
template <typename T>
struct Operand {
  Operand(Index rows, Index cols, bool transposed, Index margin, std::uint64_t seed)
      : storage(normals<T>((rows + margin) * (cols + margin), seed)),
        view(transposed ? MatrixView<T>{storage.data(), cols, rows, rows + margin}.transposed()
                        : MatrixView<T>{storage.data(), rows, cols, cols + margin}) {}

  std::vector<T> storage;
  MatrixView<T> view;
};

template <typename T>
void expectNaiveProduct(Index m, Index n, Index k, unsigned layout, Index margin) {
  const Operand<T> a(m, k, (layout & 1U) != 0, margin, 1);
  const Operand<T> b(k, n, (layout & 2U) != 0, margin, 2);
  const Operand<T> c(m, n, (layout & 4U) != 0, margin, 3);
  const Operand<T> expected(m, n, (layout & 4U) != 0, margin, 3);
  const Write write = (layout & 8U) != 0 ? Write::Add : Write::Replace;
  for (Index i = 0; i < m; ++i) {
    for (Index j = 0; j < n; ++j) {
      double sum = write == Write::Add ? expected.view(i, j) : 0;
      for (Index l = 0; l < k; ++l) sum += static_cast<double>(a.view(i, l)) * b.view(l, j);
      expected.view(i, j) = static_cast<T>(sum);
    }
  }
  multiply(c.view, a.view, b.view, write);
  double worst = 0;
  for (std::size_t i = 0; i < c.storage.size(); ++i)
    worst = std::max<double>(worst, std::abs(c.storage[i] - expected.storage[i]));
  ASSERT_LE(worst, 8 * static_cast<double>(k + 1) * std::numeric_limits<T>::epsilon())
      << m << "×" << k << " by " << k << "×" << n << ", layout " << layout << ", margin " << margin;
}

template <typename T>
class Product : public testing::Test {};
using Scalars = testing::Types<float, double>;
TYPED_TEST_SUITE(Product, Scalars);

TYPED_TEST(Product, MatchesNaiveBelowAtAndAboveEveryTile) {
  for (const Index m : {1, 2, 3, 4, 5, 6, 7, 9}) {
    for (const Index n : {1, 2, 3, 4, 5, 7, 8, 9, 11, 12, 13, 15, 16, 17, 21, 28, 32, 33, 37, 50}) {
      for (const Index k : {1, 3, 4, 5, 19}) {
        for (unsigned layout = 0; layout < 16; ++layout)
          expectNaiveProduct<TypeParam>(m, n, k, layout, (m + n + k) % 2);
      }
    }
  }
}

TYPED_TEST(Product, MatchesNaiveAcrossPanelsAndSlabs) {
  for (unsigned layout = 0; layout < 16; ++layout) {
    expectNaiveProduct<TypeParam>(5, 6, 1025, layout, 0);
    expectNaiveProduct<TypeParam>(3, 9, 2050, layout, 1);
    expectNaiveProduct<TypeParam>(70, 35, 130, layout, 0);
    expectNaiveProduct<TypeParam>(13, 256, 40, layout, 0);
    expectNaiveProduct<TypeParam>(13, 128, 66, layout, 0);
  }
}

}  // namespace
}  // namespace modenet
