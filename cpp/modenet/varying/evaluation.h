#pragma once

#include <optional>
#include <vector>

#include "modenet/varying/varying_model.h"

namespace modenet {

// How far a model's outputs are from the measured ones.
struct Errors {
  double rmse = 0;
  // Each output's RMS error over its standard deviation, and the RMS of those.
  double relativeError = 0;
  double maxError = 0;
  // Of a classifier. Its other errors are those of the probabilities, against 1 for the true class and 0 for the
  // others.
  std::optional<double> accuracy;
};

// Sums the errors of rows that come in several parts.
class ErrorSums {
 public:
  explicit ErrorSums(Index outputs) : outputs_(outputs) {}

  // Both are [rows][outputs]. Refuses a measured value that is not finite.
  void add(const double* predicted, const double* measured, Index rows);
  [[nodiscard]] Errors errors() const;

 private:
  struct Output {
    double mean = 0;  // of the measured values; this and the deviations are Welford's, which a large offset cannot blur
    double squaredDeviations = 0;
    double squaredErrors = 0;
  };

  std::vector<Output> outputs_;
  double rows_ = 0;
  double maxError_ = 0;
};

// `measured` is [count][outputs], or a classifier's labels.
Errors evaluate(VaryingModel& model, const OperatingPoints& points, const double* inputs, const double* measured,
                Index count);

}  // namespace modenet
