#pragma once

#include <vector>

#include "modenet/core/task.h"
#include "modenet/core/thread_pool.h"
#include "modenet/linalg/tensor.h"

namespace modenet {

// Regression by a Gaussian process with a constant mean, a Matérn 5/2 kernel that has its own length along each
// dimension, and white noise (Rasmussen and Williams, Gaussian Processes for Machine Learning, chapters 2 and 5).
// The signal's variance is no hyperparameter here: it has a closed form, and K is the covariance divided by it.
// Time goes by the cube of the observations, and memory by their square.
class GaussianProcess {
 public:
  struct Observations {
    Tensor points;  // [count, dimensions]
    std::vector<double> values;
    std::vector<double> weights;  // each divides its value's noise variance
  };

  // The logarithm of each dimension's length, and last that of the noise's standard deviation over the signal's.
  using Hyperparameters = std::vector<double>;

  // Of a value that was predicted without itself.
  struct Miss {
    Index index;
    double error;     // the value less the prediction
    double variance;  // with the noise, as a share of the signal's
  };

  GaussianProcess(Observations observations, Hyperparameters hyperparameters, ThreadPool& pool);

  [[nodiscard]] const Observations& observations() const { return observations_; }
  [[nodiscard]] Index size() const { return observations_.points.rows(); }
  [[nodiscard]] Index dimensions() const { return observations_.points.cols(); }
  [[nodiscard]] const Hyperparameters& hyperparameters() const { return hyperparameters_; }

  // Comes before all that follows.
  Task factor();
  Task factor(Hyperparameters hyperparameters);

  // The negative logarithm of the marginal likelihood, but for a constant.
  [[nodiscard]] double cost() const;
  [[nodiscard]] double signalVariance() const;
  // Over the signal's variance, for a weight of 1.
  [[nodiscard]] double noiseShare() const;

  // Points in units of the lengths, as the columns of the result.
  [[nodiscard]] Tensor stretched(const MatrixView<const double>& points) const;

  // The posterior mean at each row.
  [[nodiscard]] std::vector<double> means(const MatrixView<const double>& points) const;
  // The posterior variance without the noise, as a share of the signal's. It cannot follow `invert`.
  [[nodiscard]] std::vector<double> variances(const MatrixView<const double>& points) const;

  // Comes before all that follows.
  Task invert();

  // The gradient of the cost by the hyperparameters, and the average of its observed and expected Hessians (Gilmour,
  // Thompson and Cullis, 1995), which needs no more products of matrices.
  struct Derivatives {
    std::vector<double> gradient;
    Tensor hessian;
  };
  [[nodiscard]] Derivatives derivatives() const;

  [[nodiscard]] Miss leaveOut(Index index) const;
  // Appends the misses of some observations that are left out together.
  Task leaveOut(const Shape& group, std::vector<Miss>& misses) const;

  // Forgets one observation, at the cost of a pass over the inverse.
  void remove(Index index);
  [[nodiscard]] bool isRemoved(Index index) const { return observations_.weights[index] == 0; }

  // Frees the matrix. Only `means` and the figures are left.
  void release() { matrix_ = Tensor(); }

 private:
  template <typename Use>
  void forEachBlock(const MatrixView<const double>& points, double costOfEntry, const Use& use) const;
  [[nodiscard]] double noiseOf(Index index) const;

  Observations observations_;
  Hyperparameters hyperparameters_;
  ThreadPool* pool_;
  double mean_ = 0;
  Tensor columns_;                    // the stretched points
  Tensor matrix_;                     // K's Cholesky factor, and after `invert` its inverse
  std::vector<double> residuals_;     // the values less their mean
  std::vector<double> coefficients_;  // K⁻¹ times those
  double halfLogDeterminant_ = 0;
};

}  // namespace modenet
