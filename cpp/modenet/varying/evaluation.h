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

// Sums the errors of rows, one at a time.
class ErrorSums {
 public:
  explicit ErrorSums(Index outputs, bool classifies = false) : outputs_(outputs), classifies_(classifies) {}

  // `measured` has a value for each output, which is NaN if it is missing; or else a classifier's label.
  void add(const double* predicted, const double* measured, double weight = 1);
  // Adds the errors of other rows, but not their spread.
  void merge(const ErrorSums& other);
  [[nodiscard]] bool isEmpty() const;
  [[nodiscard]] Errors errors() const;

  [[nodiscard]] double meanSquaredError(Index output) const;
  // What that is measured against: the output's variance or, if it never varies, its own size.
  [[nodiscard]] double squaredSpread(Index output) const;

 private:
  struct Output {
    double weight = 0;
    double mean = 0;  // of the measured values; this and the deviations are Welford's, which a large offset cannot blur
    double squaredDeviations = 0;
    double squaredErrors = 0;
  };

  std::vector<Output> outputs_;
  bool classifies_;
  double correct_ = 0;
  double maxError_ = 0;
};

// Refuses an infinite output, and a weight that is negative or not finite. `weights` may be null.
void requireOutputs(Values outputs, const double* weights, Index count, const NetworkSpec& spec);

// `measured` is [count][outputs], or a classifier's labels. `weights` has one for each row, or is null.
Errors evaluate(VaryingModel& model, const OperatingPoints& points, const double* inputs, const double* measured,
                Index count, const double* weights = nullptr);

}  // namespace modenet
