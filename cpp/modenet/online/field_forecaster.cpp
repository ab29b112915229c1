#include "modenet/online/field_forecaster.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/error.h"
#include "modenet/core/power.h"
#include "modenet/core/set_up.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/network/samples.h"
#include "modenet/scaling/scaling.h"

namespace modenet {
namespace {

// The mean forgets over about this many frames, so that it follows a field whose level changes.
constexpr double meanWindow = 256;

// A value so many of the field's widest ranges outside its own is a fault, once there have been enough frames to know
// those ranges. If such values last for more frames than a glitch does, the field has changed.
constexpr double wildExcess = 8;
constexpr double fewestToShowFault = 8;
constexpr double longestGlitch = 3;

// Once a forecast presses against the range, its error has taken over, and it fades to the mean. This power of the
// share that fitted takes a few dozen steps for that.
constexpr double fading = 2;

template <typename Frames, typename T>
void shiftIn(Frames& frames, const T* newest, Index size) {
  std::copy_backward(frames.begin(), frames.end() - size, frames.end());
  std::copy_n(newest, size, frames.begin());
}

}  // namespace

BilinearModel::Options FieldForecaster::modelOptions(const Options& options) {
  if (options.shape.size() != 2)
    fail(ErrorKind::Shape, {"shape is ", describe(options.shape), ", but it must be [rows, cols]."});
  requireValue(options.lags >= 1 && options.lags <= 64, "lags", static_cast<double>(options.lags), "from 1 to 64");
  const Extent field = Extent::of(options.shape, "shape");
  return {.input = {options.lags * field.rows, field.cols}, .output = options.shape, .smoothing = options.smoothing};
}

MODENET_SET_UP FieldForecaster::FieldForecaster(const Options& options)
    : model_(modelOptions(options)),
      lags_(options.lags),
      size_(options.shape[0] * options.shape[1]),
      recent_(lags_ * size_),
      mean_(size_),
      range_(size_),
      admitted_(size_),
      input_(recent_.size()),
      target_(size_) {}

void FieldForecaster::centre(const double* frames, Index count, float* to) const {
  for (Index frame = 0; frame < count; ++frame, frames += size_, to += size_) {
    for (Index i = 0; i < size_; ++i) to[i] = static_cast<float>(frames[i] - mean_[i]);
  }
}

// Copies a frame to `admitted_`, with each wild value replaced by the cell's last.
void FieldForecaster::admit(const double* frame) {
  const double width = range_.width();
  const bool judges = count_ >= fewestToShowFault && width > 0 && faults_ < longestGlitch;
  bool hasFault = false;
  for (Index i = 0; i < size_; ++i) {
    const bool isWild = judges && range_.excess(i, frame[i]) > wildExcess * width;
    admitted_[i] = isWild ? recent_[i] : frame[i];
    hasFault = hasFault || isWild;
  }
  faults_ = hasFault ? faults_ + 1 : 0;
}

double FieldForecaster::observe(const double* frames, Index count) {
  requireFiniteSamples(frames, count, model_.options().output, "frames");
  double squaredError = 0;
  Index forecasts = 0;
  for (Index frame = 0; frame < count; ++frame, frames += size_) {
    admit(frames);
    if (count_ > 0) {
      centre(recent_.data(), lags_, input_.data());
      centre(admitted_.data(), 1, target_.data());
      const double error = model_.update(input_.data(), target_.data(), 1);
      squaredError += error * error;
      // The caller sees a fault in the error.
      for (Index i = 0; faults_ > 0 && i < size_; ++i)
        squaredError += (frames[i] - admitted_[i]) * (frames[i] - admitted_[i]) / static_cast<double>(size_);
      ++forecasts;
      range_.extend(admitted_.data());
    } else {
      range_.start(admitted_.data());
    }
    for (Index copies = count_ > 0 ? 1 : lags_; copies > 0; --copies) shiftIn(recent_, admitted_.data(), size_);
    const double share = 1 / std::min(++count_, meanWindow);
    for (Index i = 0; i < size_; ++i) mean_[i] += share * (admitted_[i] - mean_[i]);
  }
  return forecasts > 0 ? std::sqrt(squaredError / static_cast<double>(forecasts)) : 0;
}

// A and B are learned only in the directions that the field has moved in. In others they may magnify, and then feed on
// the forecast's own error.
void FieldForecaster::forecast(Index steps, double* frames) {
  if (count_ <= 0) fail(ErrorKind::Value, {"forecast needs at least one frame: call observe first."});
  centre(recent_.data(), lags_, input_.data());
  double trust = 1;
  for (Index step = 0; step < steps; ++step, frames += size_) {
    model_.predict(input_.data(), target_.data());
    const double predicted = squaredNorm(target_.data(), size_);
    for (Index i = 0; i < size_; ++i) frames[i] = mean_[i] + target_[i];
    range_.clamp(frames, step + 1);
    for (Index i = 0; i < size_; ++i) {
      const double departure = frames[i] - mean_[i];
      target_[i] = static_cast<float>(departure);
      frames[i] = mean_[i] + trust * departure;
    }
    if (predicted > 0) trust *= roughPower(std::min(1.0, squaredNorm(target_.data(), size_) / predicted), fading / 2);
    shiftIn(input_, target_.data(), size_);
  }
}

bool FieldForecaster::isBlurred() const {
  // A range is about four spreads.
  const double spread = range_.width() / 4;
  return spread > 0 && std::ranges::any_of(mean_, [=](double mean) { return float32Blurs(mean / spread); });
}

MODENET_SET_UP std::vector<NamedArray> FieldForecaster::state() {
  const Shape& shape = model_.options().output;
  std::vector<NamedArray> arrays = model_.state();
  arrays.push_back({"recent", {lags_, shape[0], shape[1]}, recent_.data()});
  arrays.push_back({"mean", shape, mean_.data()});
  arrays.push_back({"count", {1}, &count_});
  arrays.push_back({"faults", {1}, &faults_});
  range_.list(arrays, shape);
  return arrays;
}

}  // namespace modenet
