#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "modenet/core/extent.h"
#include "modenet/kernels/activation.h"

namespace modenet {

enum class LayerKind : std::uint8_t { Dense, Bilinear };

struct LayerSpec {
  Shape shape;
  Activation activation = Activation::Relu;
  bool bias = true;
  bool residual = false;

  // Users write a dense layer as [units], and a bilinear one as [rows, cols] or [channels, rows, cols].
  [[nodiscard]] LayerKind kind() const { return shape.size() == 1 ? LayerKind::Dense : LayerKind::Bilinear; }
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
    return std::ranges::any_of(layers, [](const LayerSpec& layer) { return layer.activation != Activation::Identity; });
  }
  // Whether the outputs are an affine function of the inputs.
  [[nodiscard]] bool isLinear() const {
    return !classifies && headActivation == Activation::Identity && !hasNonlinearLayer();
  }
  bool operator==(const NetworkSpec& other) const = default;
};

}  // namespace modenet
