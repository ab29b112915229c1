#include "modenet/network/augmentation.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "modenet/core/error.h"

namespace modenet {

void Augmentation::validate(const Shape& input) const {
  const Extent image = Extent::of(input, "input");
  if (image.rows < 2 || image.cols < 2) {
    fail(ErrorKind::Value, {"augment needs images of at least 2×2, but this network takes ", describe(input), "."});
  }
  requireValue(shift >= 0 && shift <= 0.5, "augment.shift", shift, "from 0 to 0.5");
  requireValue(rotation >= 0 && rotation <= 180, "augment.rotation", rotation, "from 0 to 180 degrees");
  requireValue(scale >= 0 && scale <= 0.5, "augment.scale", scale, "from 0 to 0.5");
}

Affine Augmentation::draw(Extent image, Random& random) const {
  const auto within = [&](double limit) { return static_cast<float>(random.uniform(-limit, limit)); };
  const float angle = within(rotation * std::numbers::pi / 180);
  const float along = std::cos(angle);
  const float across = std::sin(angle);
  const float height = 1 + within(scale);
  const float width = 1 + within(scale);
  return {height * along,
          -height * across,
          width * across,
          width * along,
          within(shift * static_cast<double>(image.rows)),
          within(shift * static_cast<double>(image.cols))};
}

}  // namespace modenet
