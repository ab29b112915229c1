#pragma once

#include <cstdint>

#include "modenet/core/shape.h"

namespace modenet {

// Where `observed` is zero, moves x by `relaxation` times its way to `fit`. Returns the squared distance between the
// two over the other places.
double fillHoles(double* x, const double* fit, const std::uint8_t* observed, double relaxation, Index size);

}  // namespace modenet
