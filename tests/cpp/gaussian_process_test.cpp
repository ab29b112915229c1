#include "modenet/solve/gaussian_process.h"

#include <Eigen/Cholesky>
#include <numeric>

#include "modenet/solve/likelihood.h"
#include "tensor_support.h"

namespace modenet {
namespace {

using Observations = GaussianProcess::Observations;

// The third coordinate is irrelevant, and the noise is 0.05 at a weight of 1.
Observations noisyWave(Index count) {
  Observations observations{noise({count, 3}, 1)};
  Random random(2);
  for (Index i = 0; i < count; ++i) {
    const double* point = observations.points.row(i);
    observations.weights.push_back(i % 2 == 0 ? 1 : 4);
    observations.values.push_back(3 + std::sin(3 * point[0]) * point[1] +
                                  0.05 * random.normal() / std::sqrt(observations.weights.back()));
  }
  return observations;
}

// The textbook's formulas, on Eigen. 61 rows span several of the factorization's blocks, with a ragged end.
class TextbookProcess : public testing::Test {
 protected:
  TextbookProcess() {
    for (Index i = 0; i < count; ++i) mean += observations.values[i] * observations.weights[i];
    mean /= std::accumulate(observations.weights.begin(), observations.weights.end(), 0.0);
    process.factor().finish();
  }

  [[nodiscard]] double correlation(const double* a, const double* b) const {
    double squares = 0;
    for (Index j = 0; j < 3; ++j) squares += std::pow((a[j] - b[j]) / std::exp(logarithms[j]), 2);
    const double s = std::sqrt(5 * squares);
    return (1 + s + s * s / 3) * std::exp(-s);
  }

  // The mean and the variance at a point, from all but some of the observations.
  [[nodiscard]] std::pair<double, double> posteriorAt(const double* point, const Shape& without = {}) const {
    Shape rows;
    for (Index i = 0; i < count; ++i) {
      if (std::ranges::count(without, i) == 0) rows.push_back(i);
    }
    const Index size = std::ssize(rows);
    Eigen::MatrixXd covariance(size, size);
    Eigen::VectorXd between(size);
    Eigen::VectorXd residuals(size);
    for (Index a = 0; a < size; ++a) {
      const double* own = observations.points.row(rows[a]);
      for (Index b = 0; b < size; ++b) covariance(a, b) = correlation(own, observations.points.row(rows[b]));
      covariance(a, a) += noiseOf(rows[a]);
      between[a] = correlation(own, point);
      residuals[a] = observations.values[rows[a]] - mean;
    }
    const Eigen::VectorXd shares = covariance.llt().solve(between);
    return {mean + shares.dot(residuals), 1 - shares.dot(between)};
  }

  [[nodiscard]] double noiseOf(Index row) const { return std::exp(2 * logarithms[3]) / observations.weights[row]; }

  static constexpr Index count = 61;
  Observations observations = noisyWave(count);
  GaussianProcess::Hyperparameters logarithms{-0.5, 0.2, 1, -2};
  double mean = 0;
  ThreadPool pool{2};
  GaussianProcess process{observations, logarithms, pool};
};

TEST_F(TextbookProcess, HasTheSameMeansAndVariances) {
  const Tensor points = noise({30, 3}, 5);
  const std::vector<double> means = process.means(points.matrix());
  const std::vector<double> variances = process.variances(points.matrix());
  for (Index i = 0; i < points.rows(); ++i) {
    const auto [expected, variance] = posteriorAt(points.row(i));
    EXPECT_NEAR(means[i], expected, 1e-7);
    EXPECT_NEAR(variances[i], variance, 1e-7);
  }
}

TEST_F(TextbookProcess, MissesWhatIsLeftOutOrRemovedByAsMuch) {
  process.invert().finish();
  process.remove(7);
  std::vector<GaussianProcess::Miss> misses{process.leaveOut(40)};
  const Shape group{3, 30, 59};
  process.leaveOut(group, misses).finish();
  ASSERT_EQ(misses.size(), 4);
  for (const auto& [index, error, variance] : misses) {
    const auto expected = posteriorAt(observations.points.row(index), index == 40 ? Shape{7, 40} : Shape{7, 3, 30, 59});
    EXPECT_NEAR(error, observations.values[index] - expected.first, 1e-7);
    EXPECT_NEAR(variance, expected.second + noiseOf(index), 1e-7);
  }
  const Tensor removed = Tensor::copyOf({observations.points.row(7), 1, 3});
  EXPECT_NEAR(process.means(removed.matrix())[0], posteriorAt(removed.data(), {7}).first, 1e-7);
}

TEST_F(TextbookProcess, HasTheGradientOfFiniteDifferences) {
  process.invert().finish();
  const std::vector<double> gradient = process.derivatives().gradient;
  for (Index j = 0; j < 4; ++j) {
    const auto costAt = [&](double step) {
      GaussianProcess::Hyperparameters moved = logarithms;
      moved[j] += step;
      process.factor(moved).finish();
      return process.cost();
    };
    EXPECT_NEAR(gradient[j], (costAt(1e-5) - costAt(-1e-5)) / 2e-5, 1e-5);
  }
}

TEST(Likelihood, FindsTheNoiseAndTheCoordinateThatDoesNotMatter) {
  ThreadPool pool(2);
  GaussianProcess process(noisyWave(200), usualHyperparameters(3), pool);
  maximizeLikelihood(process, pool).finish();
  EXPECT_NEAR(std::sqrt(process.signalVariance() * process.noiseShare()), 0.05, 0.01);
  EXPECT_GT(process.hyperparameters()[2], process.hyperparameters()[0] + std::log(10));
}

}  // namespace
}  // namespace modenet
