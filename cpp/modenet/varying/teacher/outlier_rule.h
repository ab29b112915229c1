#pragma once

#include <vector>

#include "modenet/solve/gaussian_process.h"

namespace modenet {

// Tells wrong measurements from sharp features. A process predicts neither well, but only a wrong one also stands far
// outside the values around it.
class OutlierRule {
 public:
  // `all` are the measurements around which values are judged. The process gives only the measure of distance.
  OutlierRule(const GaussianProcess::Observations& all, const GaussianProcess& process);

  // Removes the outliers from a process that has been inverted, the worst first, since each one spoils the predictions
  // of its neighbours. It also learns how large the other errors are.
  Task clean(GaussianProcess& process);

  // Whether a prediction's error is too large for noise.
  [[nodiscard]] bool isSuspect(double error) const { return std::abs(error) > leastError_; }
  // For a value that the process has not been given, or has removed.
  [[nodiscard]] bool rejects(const GaussianProcess& process, const double* point, double value, double error) const;

 private:
  Tensor columns_;
  std::vector<double> values_;
  double leastError_;
};

}  // namespace modenet
