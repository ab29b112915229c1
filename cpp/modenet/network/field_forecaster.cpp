#include "modenet/network/field_forecaster.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/error.h"
#include "modenet/network/samples.h"

namespace modenet {
namespace {

// The mean forgets over about this many frames, so that it follows a field whose level changes.
constexpr double meanWindow = 256;

}  // namespace

BilinearModel::Options FieldForecaster::modelOptions(const Options& options) {
  if (options.shape.size() != 2)
    fail(ErrorKind::Shape, {"shape is ", describe(options.shape), ", but it must be [rows, cols]."});
  requireValue(options.lags >= 1 && options.lags <= 64, "lags", static_cast<double>(options.lags), "from 1 to 64");
  const Extent field = Extent::of(options.shape, "shape");
  return {.input = {options.lags * field.rows, field.cols}, .output = options.shape, .smoothing = options.smoothing};
}

FieldForecaster::FieldForecaster(const Options& options)
    : model_(modelOptions(options)),
      lags_(options.lags),
      size_(options.shape[0] * options.shape[1]),
      recent_(lags_ * size_),
      mean_(size_),
      input_(recent_.size()),
      target_(size_) {}

void FieldForecaster::centre(const float* frames, Index count, float* to) const {
  for (Index frame = 0; frame < count; ++frame, frames += size_, to += size_) {
    for (Index i = 0; i < size_; ++i) to[i] = static_cast<float>(frames[i] - mean_[i]);
  }
}

void FieldForecaster::shiftIn(Buffer<float>& frames, const float* newest) const {
  std::copy_backward(frames.begin(), frames.end() - size_, frames.end());
  std::copy_n(newest, size_, frames.begin());
}

double FieldForecaster::observe(const float* frames, Index count) {
  requireFiniteSamples(frames, count, model_.options().output, "frames");
  double squaredError = 0;
  Index forecasts = 0;
  for (Index frame = 0; frame < count; ++frame, frames += size_) {
    if (count_ > 0) {
      centre(recent_.data(), lags_, input_.data());
      centre(frames, 1, target_.data());
      const double error = model_.update(input_.data(), target_.data(), 1);
      squaredError += error * error;
      ++forecasts;
    }
    for (Index copies = count_ > 0 ? 1 : lags_; copies > 0; --copies) shiftIn(recent_, frames);
    const double share = 1 / std::min(++count_, meanWindow);
    for (Index i = 0; i < size_; ++i) mean_[i] += share * (frames[i] - mean_[i]);
  }
  return forecasts > 0 ? std::sqrt(squaredError / static_cast<double>(forecasts)) : 0;
}

void FieldForecaster::forecast(Index steps, float* frames) {
  if (count_ <= 0) fail(ErrorKind::Value, {"forecast needs at least one frame: call observe first."});
  centre(recent_.data(), lags_, input_.data());
  for (Index step = 0; step < steps; ++step, frames += size_) {
    model_.predict(input_.data(), frames);
    shiftIn(input_, frames);
    for (Index i = 0; i < size_; ++i) frames[i] = static_cast<float>(frames[i] + mean_[i]);
  }
}

std::vector<NamedArray> FieldForecaster::state() {
  const Shape& shape = model_.options().output;
  std::vector<NamedArray> arrays = model_.state();
  arrays.push_back({"recent", {lags_, shape[0], shape[1]}, recent_.data()});
  arrays.push_back({"mean", shape, mean_.data()});
  arrays.push_back({"count", {1}, &count_});
  return arrays;
}

}  // namespace modenet
