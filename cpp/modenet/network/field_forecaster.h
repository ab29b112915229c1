#pragma once

#include <vector>

#include "modenet/network/bilinear_model.h"

namespace modenet {

// Forecasts a sequence of 2-D fields as it arrives. Its bilinear model takes the last few frames, stacked, to the
// next; all as departures from each cell's running mean, since a large constant part would take up every step.
class FieldForecaster {
 public:
  struct Options {
    Shape shape;
    Index lags = 2;
    std::optional<double> smoothing;
  };

  explicit FieldForecaster(const Options& options);

  static BilinearModel::Options modelOptions(const Options& options);
  [[nodiscard]] Options options() const { return {model_.options().output, lags_, model_.options().smoothing}; }

  // Returns the RMS error of the one-step forecasts of these frames; the very first frame has none.
  double observe(const float* frames, Index count);

  // `frames` is [steps][rows][cols].
  void forecast(Index steps, float* frames);

  // The model's, and "recent", "mean" and "count".
  std::vector<NamedArray> state();

 private:
  void centre(const float* frames, Index count, float* to) const;
  void shiftIn(Buffer<float>& frames, const float* newest) const;

  BilinearModel model_;
  Index lags_;
  Index size_;
  Buffer<float> recent_;  // the newest first
  std::vector<double> mean_;
  double count_ = 0;
  Buffer<float> input_;
  Buffer<float> target_;
};

}  // namespace modenet
