#include "product_sweep.h"
#include "support.h"

namespace modenet {
namespace {

template <typename T>
class Product : public testing::Test {};
using Scalars = testing::Types<float, double>;
TYPED_TEST_SUITE(Product, Scalars);

TYPED_TEST(Product, MatchesNaiveBelowAtAndAboveEveryTilePanelAndSlab) {
  for (const ProductCase& each : productCases()) {
    ASSERT_TRUE(matchesNaiveProduct<TypeParam>(each)) << each.m << "×" << each.k << " by " << each.k << "×" << each.n
                                                      << ", layout " << each.layout << ", margin " << each.margin;
  }
}

TYPED_TEST(Product, ItsCheckRefusesANaNAndAWritePastTheEdge) {
  const auto spoiling = [](Index col, TypeParam value) {
    return [=](const MatrixView<TypeParam>& c, const auto& a, const auto& b, Write write) {
      multiply<TypeParam>(c, a, b, write);
      c(1, col) = value;
    };
  };
  EXPECT_FALSE(matchesNaiveProduct<TypeParam>({3, 4, 5, 0, 1}, spoiling(2, NAN)));
  EXPECT_FALSE(matchesNaiveProduct<TypeParam>({3, 4, 5, 0, 1}, spoiling(4, 9)));
}

}  // namespace
}  // namespace modenet
