#pragma once

#include <vector>

#include "modenet/online/bilinear_model.h"
#include "modenet/online/observed_range.h"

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
  double observe(const double* frames, Index count);

  // `frames` is [steps][rows][cols]. They stay within the observed range.
  void forecast(Index steps, double* frames);

  // Whether the field has an offset so large that float32 would blur its variation.
  [[nodiscard]] bool isBlurred() const;

  // The model's, and "recent", "mean", "count", "faults" and the range's.
  std::vector<NamedArray> state();

 private:
  void centre(const double* frames, Index count, float* to) const;
  void admit(const double* frame);

  BilinearModel model_;
  Index lags_;
  Index size_;
  std::vector<double> recent_;  // the newest first
  std::vector<double> mean_;
  double count_ = 0;
  double faults_ = 0;  // frames in a row that had a wild value
  ObservedRange range_;
  std::vector<double> admitted_;
  Buffer<float> input_;
  Buffer<float> target_;
};

}  // namespace modenet
