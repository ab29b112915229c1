#include "modenet/solve/gaussian_process.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/matern.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/cholesky_blocks.h"

namespace modenet {
namespace {

// Added to K's diagonal, so that rounding cannot make it indefinite, nor its inverse meaningless.
constexpr double leastNoiseShare = 1e-10;

// A correlation takes about as long as so many multiply-adds in a product.
constexpr double costOfCorrelation = 40;

// Keeps the logarithm of a constant's variance finite.
constexpr double leastSignalVariance = 1e-200;

}  // namespace

GaussianProcess::GaussianProcess(Observations observations, Hyperparameters hyperparameters, ThreadPool& pool)
    : observations_(std::move(observations)),
      hyperparameters_(std::move(hyperparameters)),
      pool_(&pool),
      residuals_(observations_.values) {
  const std::vector<double>& weights = observations_.weights;
  double total = 0;
  for (Index i = 0; i < size(); ++i) mean_ += (residuals_[i] - mean_) * weights[i] / (total += weights[i]);
  for (double& residual : residuals_) residual -= mean_;
}

double GaussianProcess::noiseShare() const { return std::exp(2 * hyperparameters_.back()); }
double GaussianProcess::noiseOf(Index index) const { return noiseShare() / observations_.weights[index]; }

Tensor GaussianProcess::stretched(const MatrixView<const double>& points) const {
  Tensor columns = Tensor::copyOf(points.transposed());
  for (Index j = 0; j < columns.rows(); ++j) scale(columns.row(j), std::exp(-hyperparameters_[j]), columns.cols());
  return columns;
}

Task GaussianProcess::factor(Hyperparameters hyperparameters) {
  hyperparameters_ = std::move(hyperparameters);
  return factor();
}

Task GaussianProcess::factor() {
  columns_ = stretched(observations_.points.matrix());
  const Tensor rows = columns_.transposed();
  matrix_.resize({size(), size()});
  bool isDefinite = false;
  for (double lift = leastNoiseShare; !isDefinite; lift *= 100) {
    pool_->forEachOfCost(
        divideRoundingUp(size(), choleskyBlock), costOfCorrelation / 2 * matrix_.size(), [&](Index block, int) {
          for (Index i = block * choleskyBlock; i < std::min(size(), (block + 1) * choleskyBlock); ++i) {
            squaredDistances(matrix_.row(i), rows.row(i), columns_.matrix().block(0, 0, rows.cols(), i));
            matern(matrix_.row(i), i);
            matrix_.row(i)[i] = 1 + noiseOf(i) + lift;
          }
        });
    co_await factorCholeskyInSteps(matrix_.matrix(), isDefinite, *pool_);
  }
  coefficients_ = residuals_;
  solveCholesky(matrix_.matrix(), coefficients_.data());
  halfLogDeterminant_ = 0;
  for (Index i = 0; i < size(); ++i) halfLogDeterminant_ += std::log(matrix_.row(i)[i]);
}

double GaussianProcess::signalVariance() const {
  const auto kept = static_cast<double>(size() - std::ranges::count(observations_.weights, 0.0));
  return std::max(leastSignalVariance, dot(residuals_.data(), coefficients_.data(), size()) / kept);
}

double GaussianProcess::cost() const {
  return static_cast<double>(size()) / 2 * std::log(signalVariance()) + halfLogDeterminant_;
}

// Calls use(first, the squared distances of a few points from `first` on to every observation).
template <typename Use>
void GaussianProcess::forEachBlock(const MatrixView<const double>& points, double costOfEntry, const Use& use) const {
  const Tensor rows = stretched(points).transposed();
  pool_->forEachOfCost(divideRoundingUp(points.rows, choleskyBlock),
                       costOfEntry * static_cast<double>(points.rows) * static_cast<double>(size()),
                       [&](Index block, int) {
                         const Index first = block * choleskyBlock;
                         Tensor distances({std::min(choleskyBlock, points.rows - first), size()});
                         for (Index i = 0; i < distances.rows(); ++i)
                           squaredDistances(distances.row(i), rows.row(first + i), columns_.matrix());
                         use(first, distances);
                       });
}

std::vector<double> GaussianProcess::means(const MatrixView<const double>& points) const {
  std::vector<double> result(points.rows);
  forEachBlock(points, costOfCorrelation, [&](Index first, Tensor& block) {
    matern(block.data(), block.size());
    for (Index i = 0; i < block.rows(); ++i)
      result[first + i] = mean_ + dot<double>(block.row(i), coefficients_.data(), size());
  });
  return result;
}

std::vector<double> GaussianProcess::variances(const MatrixView<const double>& points) const {
  std::vector<double> result(points.rows);
  forEachBlock(points, costOfCorrelation + static_cast<double>(size()) / 2, [&](Index first, Tensor& block) {
    matern(block.data(), block.size());
    solveLower(matrix_.matrix(), block.matrix());
    for (Index i = 0; i < block.rows(); ++i) result[first + i] = std::max(0.0, 1 - squaredNorm(block.row(i), size()));
  });
  return result;
}

Task GaussianProcess::invert() { return invertFromCholesky(matrix_.matrix(), *pool_); }

// With α for the coefficients, s for the signal's variance, and Kⱼ for K's derivative by hyperparameter j:
// the gradient is (tr(K⁻¹·Kⱼ) − αᵀ·Kⱼ·α/s)/2.
GaussianProcess::Derivatives GaussianProcess::derivatives() const {
  const Index n = size();
  const Index count = dimensions() + 1;
  Tensor moves({count, n});   // Kⱼ·α
  Tensor traces({count, n});  // the diagonal of K⁻¹·Kⱼ
  forEachBlock(observations_.points.matrix(), costOfCorrelation, [&](Index first, Tensor& slopes) {
    maternSlope(slopes.data(), slopes.size());
    Tensor row({1, n});
    for (Index i = first; i < first + slopes.rows(); ++i) {
      for (Index j = 0; j < dimensions(); ++j) {
        squaredDistances(row.data(), &columns_.row(j)[i], {columns_.row(j), 1, n});
        scaleColumns(row.matrix(), row.matrix(), slopes.row(i - first));
        moves.row(j)[i] = dot<double>(row.data(), coefficients_.data(), n);
        traces.row(j)[i] = dot<double>(row.data(), matrix_.row(i), n);
      }
      moves.row(count - 1)[i] = 2 * noiseOf(i) * coefficients_[i];
      traces.row(count - 1)[i] = 2 * noiseOf(i) * matrix_.row(i)[i];
    }
  });
  const double signal = signalVariance();
  Derivatives result{std::vector<double>(count),
                     product(product(moves.matrix(), matrix_.matrix()).matrix(), moves.matrix().transposed())};
  const Tensor fits = product(moves.matrix(), {coefficients_.data(), n, 1});
  for (Index j = 0; j < count; ++j) {
    result.gradient[j] = -fits.data()[j] / signal / 2;
    for (Index i = 0; i < n; ++i) result.gradient[j] += traces.row(j)[i] / 2;
    double* row = result.hessian.row(j);
    addScaled(row, row, -fits.data()[j] / signal / static_cast<double>(n), fits.data(), count);
    scale(row, 0.5 / signal, count);
  }
  return result;
}

GaussianProcess::Miss GaussianProcess::leaveOut(Index index) const {
  const double variance = 1 / matrix_.row(index)[index];
  return {index, coefficients_[index] * variance, variance};
}

// The group's block of K⁻¹ is the inverse of its covariance, given all the others.
Task GaussianProcess::leaveOut(const Shape& group, std::vector<Miss>& misses) const {
  const Index count = std::ssize(group);
  Tensor block({count, count});
  std::vector<double> errors(count);
  for (Index a = 0; a < count; ++a) {
    errors[a] = coefficients_[group[a]];
    for (Index b = 0; b <= a; ++b) block.row(a)[b] = matrix_.row(group[a])[group[b]];
  }
  bool isDefinite = false;
  co_await factorCholeskyInSteps(block.matrix(), isDefinite, *pool_);
  if (!isDefinite) co_return;
  solveCholesky(block.matrix(), errors.data());
  co_await invertFromCholesky(block.matrix(), *pool_);
  for (Index a = 0; a < count; ++a) misses.push_back({group[a], errors[a], block.row(a)[a]});
}

void GaussianProcess::remove(Index index) {
  const std::vector<double> column(matrix_.row(index), matrix_.row(index) + size());
  addScaled(coefficients_.data(), coefficients_.data(), -coefficients_[index] / column[index], column.data(), size());
  for (Index i = 0; i < size(); ++i)
    addScaled(matrix_.row(i), matrix_.row(i), -column[i] / column[index], column.data(), size());
  coefficients_[index] = 0;
  observations_.weights[index] = 0;
}

}  // namespace modenet
