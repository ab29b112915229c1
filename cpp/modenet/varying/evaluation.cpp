#include "modenet/varying/evaluation.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "modenet/core/error.h"
#include "modenet/core/set_up.h"
#include "modenet/network/loss.h"

namespace modenet {
namespace {

// A row of no weight may hold anything, such as a code for "missing". In the copy, one that counts stands in for it.
const double* withoutIdleRows(const double* rows, Index width, std::span<const double> weights,
                              std::vector<double>& copy) {
  copy.assign(rows, rows + std::ssize(weights) * width);
  const Index heaviest = std::ranges::max_element(weights) - weights.begin();
  for (Index row = 0; row < std::ssize(weights); ++row) {
    if (weights[row] == 0) std::copy_n(rows + heaviest * width, width, &copy[row * width]);
  }
  return copy.data();
}

}  // namespace

void ErrorSums::add(const double* predicted, const double* measured, double weight) {
  if (weight == 0) return;
  const Index width = std::ssize(outputs_);
  if (classifies_ && bestClass(predicted, width) == *measured) correct_ += weight;
  for (Index j = 0; j < width; ++j) {
    const double value = classifies_ ? static_cast<double>(static_cast<double>(j) == *measured) : measured[j];
    if (std::isnan(value)) continue;
    Output& output = outputs_[j];
    const double error = predicted[j] - value;
    const double step = value - output.mean;
    output.weight += weight;
    output.mean += step * (weight / output.weight);
    output.squaredDeviations += weight * step * (value - output.mean);
    output.squaredErrors += weight * error * error;
    maxError_ = std::max(maxError_, std::abs(error));
  }
}

MODENET_SET_UP void ErrorSums::merge(const ErrorSums& other) {
  for (std::size_t j = 0; j < outputs_.size(); ++j) {
    outputs_[j].weight += other.outputs_[j].weight;
    outputs_[j].squaredErrors += other.outputs_[j].squaredErrors;
  }
}

bool ErrorSums::isEmpty() const {
  return std::ranges::all_of(outputs_, [](const Output& output) { return output.weight == 0; });
}

double ErrorSums::meanSquaredError(Index output) const {
  const Output& sums = outputs_[output];
  return sums.weight > 0 ? sums.squaredErrors / sums.weight : 0;
}

double ErrorSums::squaredSpread(Index output) const {
  const auto& [weight, mean, deviations, errors] = outputs_[output];
  return deviations > 0 ? deviations / weight : mean * mean > 0 ? mean * mean : 1;
}

Errors ErrorSums::errors() const {
  double absolute = 0;
  double relative = 0;
  double measured = 0;
  for (Index j = 0; j < std::ssize(outputs_); ++j) {
    absolute += meanSquaredError(j);
    relative += meanSquaredError(j) / squaredSpread(j);
    measured += outputs_[j].weight > 0 ? 1 : 0;
  }
  if (measured == 0) fail(ErrorKind::Shape, {"The data has no samples with an output, but at least one is needed."});
  Errors errors{std::sqrt(absolute / measured), std::sqrt(relative / measured), maxError_};
  if (classifies_) errors.accuracy = correct_ / outputs_[0].weight;
  return errors;
}

void requireOutputs(Values outputs, const double* weights, Index count, const NetworkSpec& spec) {
  const Index width = checkedSize(spec.output, 1, "outputs");
  if (spec.classifies) requireLabels(outputs, count, width, "outputs");
  for (Index i = 0; !spec.classifies && i < count * width; ++i) {
    if (std::abs(outputs[i]) > FLT_MAX) {
      fail(ErrorKind::Value, {"outputs[", i / width, ", ", i % width, "] is ", outputs[i],
                              ", but every value must be finite and within ±3.4e38, or NaN if it is missing."});
    }
  }
  for (Index row = 0; weights != nullptr && row < count; ++row) {
    if (!(weights[row] >= 0 && weights[row] <= FLT_MAX))
      requireValue(false, join({"weights[", row, "]"}), weights[row], "finite and not negative");
  }
}

Errors evaluate(VaryingModel& model, const OperatingPoints& points, const double* inputs, const double* measured,
                Index count, const double* weights) {
  const Model& local = *model.local();
  const Index width = local.architecture.output().size();
  requireFits(static_cast<double>(count) * static_cast<double>(width) * sizeof(double), "The result");
  requireOutputs(measured, weights, count, local.architecture.spec());
  std::vector<double> predicted(count * width);
  OperatingPoints asked = points;
  std::vector<double> parameters;
  std::vector<double> others;
  if (weights != nullptr) {
    if (!points.shared)
      asked.values = withoutIdleRows(points.values, model.axisCount(), {weights, weights + count}, parameters);
    inputs = withoutIdleRows(inputs, local.architecture.input().size(), {weights, weights + count}, others);
  }
  model.predict(asked, inputs, count, predicted.data());
  ErrorSums sums(width, local.classifies());
  for (Index row = 0; row < count; ++row)
    sums.add(&predicted[row * width], measured + row * (local.classifies() ? 1 : width),
             weights != nullptr ? weights[row] : 1);
  return sums.errors();
}

}  // namespace modenet
