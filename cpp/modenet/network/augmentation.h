#pragma once

#include "modenet/core/random.h"
#include "modenet/kernels/warp.h"
#include "modenet/network/spec.h"

namespace modenet {

// The largest random changes to an image; each is drawn evenly from minus to plus this.
struct Augmentation {
  double shift = 0.06;   // as a share of the height and width
  double rotation = 10;  // degrees
  double scale = 0.1;    // as a share of the size, along each axis apart

  void validate(const Shape& input) const;
  [[nodiscard]] Affine draw(Extent image, Random& random) const;
};

}  // namespace modenet
