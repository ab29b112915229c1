#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "modenet/core/extent.h"
#include "modenet/kernels/activation.h"
#include "modenet/kernels/pooling.h"

namespace modenet {

enum class LayerKind : std::uint8_t { Dense, Bilinear, Window, Pool };

// Same pads with zeros, so that there is a position for each stride of the input. The odd one goes after it.
enum class Padding : std::uint8_t { Same, Valid };

// A convolution or a pooling. Its sizes are one number, or one for the rows and one for the columns.
struct WindowSpec {
  Shape size;  // none pools all the positions
  Index channels = 0;
  Shape stride;  // none is 1, or a pooling's size
  Shape dilation;
  Padding padding = Padding::Same;
  std::optional<Pooling> pooling;

  bool operator==(const WindowSpec& other) const = default;
};

struct LayerSpec {
  Shape shape;  // with a window it may be left empty, for the Architecture to fill in
  Activation activation = Activation::Relu;
  bool bias = true;
  bool residual = false;
  std::optional<WindowSpec> window;

  // Users write a dense layer as [units], and a bilinear one as [rows, cols] or [channels, rows, cols].
  [[nodiscard]] LayerKind kind() const {
    if (window) return window->pooling ? LayerKind::Pool : LayerKind::Window;
    return shape.size() == 1 ? LayerKind::Dense : LayerKind::Bilinear;
  }
  bool operator==(const LayerSpec& other) const = default;
};

// Cells has no weights: it reads the class scores from the last layer's diagonal.
enum class Head : std::uint8_t { Dense, Bilinear, Cells };

// Everything that decides what a network computes from its weights.
struct NetworkSpec {
  Shape input;
  std::vector<LayerSpec> layers;
  Shape output;  // [classes] for a classifier
  bool classifies = false;
  Head head = Head::Dense;
  bool headBias = true;
  Activation headActivation = Activation::Identity;

  [[nodiscard]] bool hasNonlinearLayer() const {
    return std::ranges::any_of(layers, [](const LayerSpec& layer) {
      return layer.activation != Activation::Identity || (layer.window && layer.window->pooling == Pooling::Max);
    });
  }
  [[nodiscard]] bool hasWindows() const {
    return std::ranges::any_of(layers, [](const LayerSpec& layer) { return layer.window.has_value(); });
  }
  // Whether the outputs are an affine function of the inputs.
  [[nodiscard]] bool isLinear() const {
    return !classifies && headActivation == Activation::Identity && !hasNonlinearLayer();
  }
  bool operator==(const NetworkSpec& other) const = default;
};

}  // namespace modenet
