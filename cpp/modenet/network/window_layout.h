#pragma once

#include <string>

#include "modenet/core/slide.h"
#include "modenet/network/spec.h"

namespace modenet {

struct WindowLayout {
  Window window;
  Shape output;
};

// Checks a window, and lays it over an input of this shape. `name` is the layer's, for errors.
WindowLayout layOut(const WindowSpec& spec, const Shape& input, const std::string& name);

}  // namespace modenet
