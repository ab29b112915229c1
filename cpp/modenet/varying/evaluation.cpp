#include "modenet/varying/evaluation.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/error.h"
#include "modenet/network/loss.h"

namespace modenet {

void ErrorSums::add(const double* predicted, const double* measured, Index rows) {
  const Index width = std::ssize(outputs_);
  requireFinite({measured, rows, width}, "outputs");
  for (Index row = 0; row < rows; ++row) {
    ++rows_;
    for (Output& output : outputs_) {
      const double value = *measured++;
      const double error = *predicted++ - value;
      const double step = value - output.mean;
      output.mean += step / rows_;
      output.squaredDeviations += step * (value - output.mean);
      output.squaredErrors += error * error;
      maxError_ = std::max(maxError_, std::abs(error));
    }
  }
}

Errors ErrorSums::errors() const {
  if (rows_ == 0) fail(ErrorKind::Shape, {"inputs has no samples, but at least one is needed."});
  double absolute = 0;
  double relative = 0;
  for (const auto& [mean, deviations, errors] : outputs_) {
    absolute += errors / rows_;
    // An output that never varies is measured against its own size.
    relative += errors / (deviations > 0 ? deviations : rows_ * (mean * mean > 0 ? mean * mean : 1));
  }
  const auto width = static_cast<double>(outputs_.size());
  return {std::sqrt(absolute / width), std::sqrt(relative / width), maxError_};
}

Errors evaluate(VaryingModel& model, const OperatingPoints& points, const double* inputs, const double* measured,
                Index count) {
  const Index width = model.local()->architecture.output().size();
  requireFits(static_cast<double>(count) * static_cast<double>(width) * sizeof(double), "The result");
  std::vector<double> predicted(count * width);
  model.predict(points, inputs, count, predicted.data());
  ErrorSums sums(width);
  if (!model.local()->classifies()) {
    sums.add(predicted.data(), measured, count);
    return sums.errors();
  }
  requireLabels(measured, count, width, "outputs");
  double correct = 0;
  std::vector<double> truth(width);
  for (Index row = 0; row < count; ++row) {
    const auto label = static_cast<Index>(measured[row]);
    truth[label] = 1;
    sums.add(&predicted[row * width], truth.data(), 1);
    truth[label] = 0;
    correct += bestClass(&predicted[row * width], width) == label ? 1 : 0;
  }
  Errors errors = sums.errors();
  errors.accuracy = correct / static_cast<double>(count);
  return errors;
}

}  // namespace modenet
