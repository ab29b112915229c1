#include <numeric>

#include "modenet/tensor/hull.h"
#include "tensor_support.h"

namespace modenet {
namespace {

std::vector<double> evenPoints(double low, double high, Index count) {
  std::vector<double> points(count);
  for (Index i = 0; i < count; ++i)
    points[i] = std::lerp(low, high, static_cast<double>(i) / static_cast<double>(count - 1));
  return points;
}

TEST(Splines, ReproducePolynomialsOnUnevenKnots) {
  const std::vector<double> all{-1, -0.7, 0.1, 0.2, 1.5, 2};
  for (Index count = 1; count <= 6; ++count) {
    const auto degree = static_cast<double>(std::min<Index>(count - 1, 3));
    const std::vector<double> knots(all.begin(), all.begin() + count);
    Tensor values({count, 1});
    for (Index i = 0; i < count; ++i) values.data()[i] = std::pow(knots[i] + 2, degree);
    const Splines spline(knots, values);
    for (const double at : evenPoints(knots.front(), knots.back(), 17)) {
      double factor = 1;
      for (int derivative = 0; derivative < 3; factor *= degree - derivative++) {
        double value = 0;
        spline.evaluate(at, &value, derivative);
        EXPECT_NEAR(value, factor * std::pow(at + 2, degree - derivative), 1e-10) << count << " knots";
      }
    }
  }
}

TEST(Splines, RunStraightOnPastTheirEnds) {
  const Splines parabola({0, 1, 2}, Tensor::copyOf({std::array{1.0, 2.0, 5.0}.data(), 3, 1}));
  const Tensor beyond = parabola.sample(std::array{-0.5, 2.5});
  EXPECT_NEAR(beyond.data()[0], 1, 1e-12);
  EXPECT_NEAR(beyond.data()[1], 7, 1e-12);
}

TEST(Splines, MinimaAreThoseOfADenseSearch) {
  const Splines splines({0, 1, 1.5, 3, 4}, noise({5, 20}, 1));
  const Tensor dense = splines.sample(evenPoints(0, 4, 4001)).transposed();
  const std::vector<double> minima = splines.minima();
  for (Index j = 0; j < 20; ++j) EXPECT_NEAR(minima[j], *std::min_element(dense.row(j), dense.row(j + 1)), 1e-5);
}

class TpTransform : public testing::Test {
 protected:
  // Ranks 3 and 2. The constant is in the span of the second axis's functions, but not of the first's.
  static double function(double a, double b, Index output) {
    return output == 0 ? std::sin(a) * b + a * a : std::exp(a) * (1 - b);
  }

  TpTransform() {
    Tensor samples({30, 5, 2});
    for (Index i = 0; i < samples.size(); ++i) samples.data()[i] = function(grid[0][i / 10], grid[1][i / 2 % 5], i % 2);
    canonical = tpTransform(grid, samples, {.tolerance = 1e-10}, pool).product;
  }

  static void expectFunction(const TensorProduct& product) {
    Random random(2);
    std::vector<double> scratch(2 * product.termCount());
    for (int i = 0; i < 100; ++i) {
      const std::vector<double> point{random.uniform(-1, 2), random.uniform(0, 5)};
      std::vector<double> values(2);
      product.evaluate(point.data(), values.data(), scratch.data());
      for (Index output = 0; output < 2; ++output)
        ASSERT_NEAR(values[output], function(point[0], point[1], output), 2e-4);
    }
  }

  ThreadPool pool;
  Grid grid{evenPoints(-1, 2, 30), {0, 0.5, 2, 3, 5}};
  TensorProduct canonical;
};

TEST_F(TpTransform, RecoversRanksWithFunctionsOrthonormalInL2) {
  EXPECT_EQ(canonical.core.shape(), (Shape{3, 2, 2}));
  expectFunction(canonical);
  for (const Splines& axis : canonical.axes) {
    // The midpoint rule, apart from the quadrature that the transformation uses.
    const double step = (axis.knots().back() - axis.knots().front()) / 5000;
    Tensor rows =
        axis.sample(evenPoints(axis.knots().front() + step / 2, axis.knots().back() - step / 2, 5000)).transposed();
    for (double& value : rows.values()) value *= std::sqrt(step);
    EXPECT_LT(departureFromOrthonormal(rows), 1e-5);
  }
}

TEST_F(TpTransform, HullsAreConvexEverywhereAndTheTightOneIsCloserToNormal) {
  std::vector<double> meanPeaks;
  for (const Hull hull : {Hull::Snnn, Hull::Cno}) {
    const TensorProduct convex = convexForm(canonical, hull, pool);
    EXPECT_EQ(convex.core.shape(), (Shape{4, 2, 2}));
    expectFunction(convex);
    EXPECT_EQ(tpTransform(convex, {.tolerance = 1e-9}, pool).product.core.shape(), canonical.core.shape());
    const Tensor weights = convex.axes[0].sample(evenPoints(-1, 2, 3001));
    EXPECT_GE(std::ranges::min(weights.values()), 0);
    for (Index i = 0; i < weights.rows(); ++i)
      ASSERT_NEAR(std::accumulate(weights.row(i), weights.row(i + 1), 0.0), 1, 1e-12);
    const Tensor functions = weights.transposed();
    double peaks = 0;
    for (Index j = 0; j < 4; ++j) peaks += *std::max_element(functions.row(j), functions.row(j + 1));
    meanPeaks.push_back(peaks / 4);
  }
  EXPECT_GT(meanPeaks[1], meanPeaks[0] + 0.1);
}

}  // namespace
}  // namespace modenet
