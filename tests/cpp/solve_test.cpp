#include <Eigen/QR>

#include "eigen_support.h"
#include "modenet/solve/gradient_descent.h"
#include "modenet/solve/levenberg_marquardt.h"
#include "modenet/solve/residual_problem.h"
#include "support.h"

namespace modenet {
namespace {

using Stop = LevenbergMarquardt::Stop;

// Rosenbrock's curved valley, made narrower. Its minimum is 0, at (1, 1).
void valley(const double* theta, double* residuals, const MatrixView<double>* jacobian) {
  residuals[0] = 100 * (theta[1] - theta[0] * theta[0]);
  residuals[1] = 1 - theta[0];
  if (jacobian == nullptr) return;
  (*jacobian)(0, 0) = -200 * theta[0];
  (*jacobian)(0, 1) = 100;
  (*jacobian)(1, 0) = -1;
  (*jacobian)(1, 1) = 0;
}

class LeastSquares : public testing::Test {
 protected:
  LevenbergMarquardt::Summary solveValley(const LevenbergMarquardt::Options& options,
                                          const ResidualProblem::Evaluate& evaluate = valley) {
    ResidualProblem problem(2, 2, evaluate);
    LevenbergMarquardt solver(problem, {-1.2, 1}, options, pool);
    const LevenbergMarquardt::Summary summary = solver.solve();
    theta = solver.theta();
    return summary;
  }

  ThreadPool pool;
  std::vector<double> theta;
};

TEST_F(LeastSquares, FollowsACurvedValleyAndSoonerWithCorrections) {
  const auto plain = solveValley({.maxIterations = 1000, .lossTolerance = 1e-20, .maxCorrections = 0});
  const auto corrected = solveValley({.maxIterations = 1000, .lossTolerance = 1e-20});
  EXPECT_EQ(plain.stop, Stop::SmallLoss);
  EXPECT_EQ(corrected.stop, Stop::SmallLoss);
  EXPECT_LT(2 * corrected.iterations, plain.iterations);
  for (const double value : theta) EXPECT_NEAR(value, 1, 1e-8);
}

TEST_F(LeastSquares, FindsWhatQrFindsForALinearProblem) {
  const Matrix<double> a = Eigen::Map<const Matrix<double>>(normals<double>(120, 1).data(), 30, 4);
  const Vector<double> b = Eigen::Map<const Vector<double>>(normals<double>(30, 2).data(), 30);
  ResidualProblem problem(4, 30, [&](const double* at, double* residuals, const MatrixView<double>* jacobian) {
    Eigen::Map<Vector<double>>(residuals, 30) = a * Eigen::Map<const Vector<double>>(at, 4) - b;
    for (Index i = 0; jacobian != nullptr && i < a.size(); ++i) (*jacobian)(i / 4, i % 4) = a(i / 4, i % 4);
  });
  LevenbergMarquardt solver(problem, std::vector<double>(4), {.changeWindow = 2}, pool);
  EXPECT_EQ(solver.solve().stop, Stop::SmallChange);
  const Vector<double> expected = a.colPivHouseholderQr().solve(b);
  for (Index i = 0; i < 4; ++i) EXPECT_NEAR(solver.theta()[i], expected[i], 1e-7);
  EXPECT_NEAR(solver.summary().loss, (a * expected - b).squaredNorm() / 30, 1e-12);
}

TEST_F(LeastSquares, SaysWhenItRanOutOfIterationsOrFoundNoDescent) {
  const auto cut = solveValley({.maxIterations = 3});
  EXPECT_EQ(cut.stop, Stop::MaxIterations);
  EXPECT_EQ(cut.iterations, 3);

  const auto undefinedElsewhere = [](const double* at, double* residuals, const MatrixView<double>* jacobian) {
    valley(at, residuals, jacobian);
    if (jacobian == nullptr) residuals[0] = NAN;
  };
  EXPECT_EQ(solveValley({}, undefinedElsewhere).stop, Stop::NoDescent);
  EXPECT_EQ(theta, (std::vector{-1.2, 1.0}));
  expectError(ErrorKind::Value, "maxIterations is 0", [&] { solveValley({.maxIterations = 0}); });
}

TEST(GradientDescent, IsAdamWOnTheSumOfEveryShareAndRound) {
  constexpr Index size = 5000;
  constexpr Index shares = 3;
  ThreadPool pool(shares);
  GradientDescent<double> descent({{0, 100, 0.5, false}, {100, size - 100}});
  descent.gradient().reserve(shares);
  std::vector<double> weights = normals<double>(size, 1);
  Eigen::ArrayXd expected = asArray(weights.data(), size);
  Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(size);
  Eigen::ArrayXd variance = mean;
  for (int step = 1; step <= 3; ++step) {
    Eigen::ArrayXd total = Eigen::ArrayXd::Zero(size);
    // The second round uses a share that the first left empty.
    for (const Index used : {shares - 1, shares}) {
      const auto termOf = [&](Index share) { return normals<double>(size, 100 * step + 10 * used + share); };
      descent.gradient().add(pool, used, INFINITY, [&](Index share, double* gradient, Write write) {
        if (write == Write::Replace) asArray(gradient, size) = 0;
        asArray(gradient, size) += asArray(termOf(share).data(), size);
      });
      for (Index share = 0; share < used; ++share) total += 0.2 * asArray(termOf(share).data(), size);
    }
    ASSERT_TRUE(descent.step(weights.data(), {.rate = 0.1, .weightDecay = 0.5, .gradientScale = 0.2}, pool));
    mean = 0.9 * mean + 0.1 * total;
    variance = 0.99 * variance + 0.01 * total.square();
    const Eigen::ArrayXd move =
        0.1 * std::sqrt(1 - std::pow(0.99, step)) / (1 - std::pow(0.9, step)) * mean / (variance.sqrt() + 1e-8);
    expected.head(100) -= 0.5 * move.head(100);
    expected.tail(size - 100) = 0.95 * expected.tail(size - 100) - move.tail(size - 100);
    for (Index i = 0; i < size; ++i) ASSERT_NEAR(weights[i], expected[i], 1e-6) << i;
  }
}

}  // namespace
}  // namespace modenet
