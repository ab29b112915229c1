#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "modenet/core/shape.h"
#include "modenet/kernels/activation.h"

namespace modenet {

// A shape of one to three axes, padded in front with ones.
struct Extent {
  Index channels = 1;
  Index rows = 1;
  Index cols = 1;

  // Refuses other ranks, empty axes and shapes past the limit.
  static Extent of(const Shape& shape, std::string_view name);

  [[nodiscard]] Index size() const { return channels * rows * cols; }
  [[nodiscard]] Index lines() const { return channels * rows; }
  bool operator==(const Extent& other) const = default;
};

// [units] is a dense layer; [rows, cols] and [channels, rows, cols] are bilinear.
struct LayerSpec {
  Shape shape;
  Activation activation = Activation::Relu;
  bool bias = true;
  bool residual = false;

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

  bool operator==(const NetworkSpec& other) const = default;
};

}  // namespace modenet
