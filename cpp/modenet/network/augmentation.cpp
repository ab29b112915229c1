#include "modenet/network/augmentation.h"

#include <cmath>
#include <numbers>

#include "modenet/core/error.h"
#include "modenet/kernels/dropout.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/network/presets.h"

namespace modenet {
namespace {

float within(double limit, Random& random) { return static_cast<float>(random.uniform(-limit, limit)); }

// A first window says which it is. Otherwise the shape does.
bool takesSeries(const NetworkSpec& spec) {
  const std::optional<WindowSpec> first = spec.layers.empty() ? std::nullopt : spec.layers[0].window;
  if (first) return spec.input.size() < 3 && first->size.size() < 2;
  return isSeries(spec.input) || Extent::of(spec.input, "input").rows == 1;
}

}  // namespace

Augmentation::Augmentation(const AugmentOptions& options, const NetworkSpec& spec)
    : planes_(Extent::of(spec.input, "input")) {
  const bool ofSeries = options.rotation.value_or(0) == 0 && takesSeries(spec);
  if (planes_.cols < 2 || (!ofSeries && planes_.rows < 2)) {
    fail(
        ErrorKind::Value,
        {"augment needs images of at least 2×2, or series of at least 2 steps and no rotation, but this network takes ",
         describe(spec.input), "."});
  }
  if (ofSeries) planes_ = {planes_.lines(), 1, planes_.cols};
  shift_ = options.shift.value_or(0.06);
  rotation_ = options.rotation.value_or(ofSeries ? 0 : 10);
  scale_ = options.scale.value_or(0.1);
  gain_ = options.gain.value_or(ofSeries ? 0.1 : 0);
  noise_ = options.noise.value_or(ofSeries ? 0.1 : 0);
  requireValue(shift_ >= 0 && shift_ <= 0.5, "augment.shift", shift_, "from 0 to 0.5");
  requireValue(rotation_ >= 0 && rotation_ <= 180, "augment.rotation", rotation_, "from 0 to 180 degrees");
  requireValue(scale_ >= 0 && scale_ <= 0.5, "augment.scale", scale_, "from 0 to 0.5");
  requireValue(gain_ >= 0 && gain_ <= 1, "augment.gain", gain_, "from 0 to 1");
  requireValue(noise_ >= 0 && noise_ <= 4, "augment.noise", noise_, "from 0 to 4");
}

Affine Augmentation::drawWarp(Random& random) const {
  const float angle = within(rotation_ * std::numbers::pi / 180, random);
  const float along = std::cos(angle);
  const float across = std::sin(angle);
  const float height = 1 + within(scale_, random);
  const float width = 1 + within(scale_, random);
  return {height * along,
          -height * across,
          width * across,
          width * along,
          within(shift_ * static_cast<double>(planes_.rows), random),
          within(shift_ * static_cast<double>(planes_.cols), random)};
}

void Augmentation::disturb(const MatrixView<float>& sample, Random& random) const {
  if (gain_ == 0 && noise_ == 0) return;
  float gain = 1;
  for (Index line = 0; line < sample.rows; ++line) {
    if (line % planes_.rows == 0) gain = 1 + within(gain_, random);
    scale(&sample(line, 0), gain, sample.cols);
    if (noise_ > 0) addNoise(&sample(line, 0), sample.cols, static_cast<float>(noise_), random.bits());
  }
}

}  // namespace modenet
