#pragma once

#include <optional>

#include "modenet/core/matrix_view.h"
#include "modenet/core/random.h"
#include "modenet/kernels/warp.h"
#include "modenet/network/spec.h"

namespace modenet {

// The largest random changes to a sample; each is drawn evenly from minus to plus this.
struct AugmentOptions {
  std::optional<double> shift;     // as a share of the size
  std::optional<double> rotation;  // degrees; any but zero says that the sample is an image
  std::optional<double> scale;     // as a share of the size, along each axis apart
  std::optional<double> gain;      // as a share of each channel's departure from its mean
  std::optional<double> noise;     // in the spreads of the scaled inputs
};

// Those options, checked and with the defaults for an image or for a series filled in.
class Augmentation {
 public:
  Augmentation(const AugmentOptions& options, const NetworkSpec& spec);

  // The sample as planes that are each warped alike. A series has one for each channel, a single row high.
  [[nodiscard]] Extent planes() const { return planes_; }
  [[nodiscard]] Affine drawWarp(Random& random) const;
  // Applies a gain and noise to a scaled sample.
  void disturb(const MatrixView<float>& sample, Random& random) const;

 private:
  Extent planes_;
  double shift_;
  double rotation_;
  double scale_;
  double gain_;
  double noise_;
};

}  // namespace modenet
