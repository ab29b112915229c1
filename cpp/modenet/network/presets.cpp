#include "modenet/network/presets.h"

#include <algorithm>
#include <utility>

#include "modenet/core/error.h"

namespace modenet {
namespace {

// The nearest size within the bounds that fills whole packets.
Index fitted(Index size, Index least, Index most) { return divideRoundingUp(std::clamp(size, least, most), 4) * 4; }

}  // namespace

std::vector<LayerSpec> presetLayers(Preset preset, const NetworkSpec& spec, const LayerSpec& like) {
  const Extent input = Extent::of(spec.input, "input");
  const Extent output = Extent::of(spec.output, "output");
  const bool accurate = preset == Preset::Accurate;
  const auto layer = [&](Shape shape, bool residual = false) {
    return LayerSpec{std::move(shape), like.activation, like.bias, residual};
  };
  if (input.lines() == 1 || (input.channels == 1 && input.cols == 1)) {
    const Shape units{fitted(input.size(), 64, 128)};
    if (accurate) return {layer(units), layer(units, true), layer(units, true)};
    return {layer(units), layer(units)};
  }
  // A field is not squeezed far below the size that it must come out at.
  const bool toField = output.lines() > 1 && output.cols > 1;
  const auto side = [&](Index in, Index out, Index most) {
    return fitted(std::max(in, toField ? out : 1), 16, toField ? std::clamp<Index>(out, most, 64) : most);
  };
  if (!accurate) {
    Shape shape{side(input.rows, output.rows, 32), side(input.cols, output.cols, 32)};
    if (input.channels > 1 || output.channels > 1)
      shape.insert(shape.begin(), std::clamp<Index>(std::max(input.channels, output.channels), 2, 4));
    return {layer(shape), layer(shape)};
  }
  // Four channels at about seven tenths of the input's size, then smaller ones that keep a dense head light.
  const Shape body{std::clamp<Index>(std::max(input.channels, output.channels), 4, 8),
                   side(input.rows * 7 / 10, output.rows, 32), side(input.cols * 7 / 10, output.cols, 32)};
  return {layer(body), layer(body, true), layer(body, true), toField ? layer(body, true) : layer({body[0], 12, 12})};
}

Head defaultHead(const NetworkSpec& spec) {
  const Extent output = Extent::of(spec.output, "output");
  return output.lines() > 1 && output.cols > 1 && output.size() > 64 ? Head::Bilinear : Head::Dense;
}

NetworkSpec paperNetwork(const Shape& input, Index classes, Index depth) {
  if (input.size() != 2)
    fail(ErrorKind::Shape, {"input is ", describe(input), ", but the paper's network takes [rows, cols]."});
  requireValue(depth >= 1 && depth <= 256, "depth", static_cast<double>(depth), "from 1 to 256");
  std::vector<LayerSpec> layers(depth, {input, Activation::Tanh, false});
  // Scores of ±1 could never give a confident probability.
  layers.back().activation = Activation::Identity;
  return {.input = input, .layers = layers, .output = {classes}, .classifies = true, .head = Head::Cells};
}

}  // namespace modenet
