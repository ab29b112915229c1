#pragma once

#include <optional>

#include "modenet/varying/dynamics.h"

namespace modenet::embind {

// What JavaScript's VaryingModel holds.
struct BoundModel {
  VaryingModel model;
  std::optional<Dynamics> dynamics;
};

}  // namespace modenet::embind
