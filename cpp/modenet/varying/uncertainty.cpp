#include "modenet/varying/uncertainty.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/core/power.h"

namespace modenet {
namespace {

// Of a file's maps. A fit keeps far fewer, and far milder logarithms.
constexpr Index mostLandmarksInFile = 2048;
constexpr double largestLogarithm = 100;

}  // namespace

Tensor frameOf(const Tensor& places) {
  Tensor frame({2, places.cols()});
  for (Index j = 0; j < places.cols(); ++j) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (Index row = 0; row < places.rows(); ++row) {
      low = std::min(low, places.row(row)[j]);
      high = std::max(high, places.row(row)[j]);
    }
    frame.row(0)[j] = (low + high) / 2;
    frame.row(1)[j] = low < high ? (high - low) / 2 : 1;
  }
  return frame;
}

void toCoordinates(Tensor& places, const Tensor& frame) {
  for (Index row = 0; row < places.rows(); ++row) {
    for (Index j = 0; j < frame.cols(); ++j)
      places.row(row)[j] = (places.row(row)[j] - frame.row(0)[j]) / frame.row(1)[j];
  }
}

void Uncertainty::addError(double* terms, double meanSquare) {
  const double ratio = bellScale / terms[Scale];
  terms[Floor] += meanSquare * ratio * ratio;
}

Uncertainty::Uncertainty(Tensor frame, std::vector<Map> maps, Tensor terms)
    : frame_(std::move(frame)), maps_(std::move(maps)), terms_(std::move(terms)), processes_(maps_.size()) {
  bool fits = frame_.order() == 2 && frame_.rows() == 2 && terms_.order() == 2 && terms_.cols() == TermCount &&
              (maps_.size() == 1 || std::ssize(maps_) == terms_.rows());
  for (auto& [landmarks, hyperparameters] : maps_) {
    // Files hold them as float32.
    for (double& coordinate : landmarks.values()) coordinate = static_cast<float>(coordinate);
    fits = fits && landmarks.order() == 2 && landmarks.cols() == dimensions() &&
           landmarks.rows() <= mostLandmarksInFile && std::ssize(hyperparameters) == dimensions() + 1;
    for (const double logarithm : hyperparameters) fits = fits && std::abs(logarithm) < largestLogarithm;
    if (fits) requireFinite(landmarks.matrix(), "landmarks");
  }
  for (const double term : terms_.values()) fits = fits && term >= 0 && std::isfinite(term);
  for (Index i = 0; fits && i < frame_.size(); ++i)
    fits = std::isfinite(frame_.data()[i]) && (i < dimensions() || frame_.data()[i] > 0);
  if (!fits) fail(ErrorKind::Shape, {"The parts of the model's uncertainty do not match."});
}

const GaussianProcess& Uncertainty::process(Index map, ThreadPool& pool) {
  if (!processes_[map]) {
    const auto& [landmarks, hyperparameters] = maps_[map];
    const std::vector<double> ones(landmarks.rows(), 1);
    auto made =
        std::make_shared<GaussianProcess>(GaussianProcess::Observations{landmarks, ones, ones}, hyperparameters, pool);
    made->factor().finish();
    processes_[map] = std::move(made);
  }
  return *processes_[map];
}

Tensor Uncertainty::halfWidths(Tensor places, double level, ThreadPool& pool) {
  toCoordinates(places, frame_);
  Tensor widths({places.rows(), terms_.rows()});
  std::vector<double> variances;
  for (Index output = 0; output < terms_.rows(); ++output) {
    if (output < std::ssize(maps_)) variances = process(output, pool).variances(places.matrix());
    const double* terms = terms_.row(output);
    const double factor = terms[Scale] * roughPower(-std::log(1 - level), terms[Tail]);
    for (Index row = 0; row < places.rows(); ++row)
      widths.row(row)[output] = factor * std::sqrt(terms[Floor] + terms[Signal] * variances[row]);
  }
  return widths;
}

}  // namespace modenet
