#pragma once

#include <span>
#include <string>
#include <variant>

#include "modenet/core/shape.h"

namespace modenet {

// A window on part of a model's state, through which it is read, replaced, saved and loaded.
struct NamedArray {
  std::string name;
  Shape shape;
  std::variant<float*, double*> data;
};

}  // namespace modenet
