#pragma once

#include <cstdint>

#include "modenet/core/shape.h"

namespace modenet {

enum class Activation : std::uint8_t { Identity, Relu, LeakyRelu, Tanh, Sigmoid };

// ONNX's default, which the exporter relies on.
inline constexpr double leakyReluSlope = 0.01;

// Values laid out as [rows][samples][cols]. A bias is [rows][cols], shared by the samples.
struct BlockShape {
  Index rows;
  Index samples;
  Index cols;

  [[nodiscard]] Index size() const { return rows * samples * cols; }
};

// values = f(values + bias). `bias` may be null.
template <typename T>
void activate(Activation activation, T* values, const T* bias, BlockShape shape);

// to = from·f′, where f′ is found from the activation's `outputs`. `to` may be `from`.
// Unless it is null, `sampleSums` [rows][cols] is increased by `to` summed over the samples: the bias's gradient.
template <typename T>
void multiplyBySlope(Activation activation, T* to, const T* from, const T* outputs, T* sampleSums, BlockShape shape);

}  // namespace modenet
