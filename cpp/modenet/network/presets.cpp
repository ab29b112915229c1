#include "modenet/network/presets.h"

#include <algorithm>
#include <utility>

#include "modenet/core/error.h"

namespace modenet {
namespace {

// The nearest size within the bounds that fills whole packets.
Index fitted(Index size, Index least, Index most) { return divideRoundingUp(std::clamp(size, least, most), 4) * 4; }

// Builds a list of windows, and keeps track of the size that they leave.
class WindowStack {
 public:
  WindowStack(Shape size, const LayerSpec& like) : size_(std::move(size)), like_(&like) {}

  [[nodiscard]] Index longest() const { return std::ranges::max(size_); }
  [[nodiscard]] Index shortest() const { return std::ranges::min(size_); }

  LayerSpec& add(Index taps, Index channels, Index stride = 1, Padding padding = Padding::Same, Index dilation = 1) {
    for (Index& length : size_)
      length = padding == Padding::Same ? divideRoundingUp(length, stride) : length - taps + 1;
    return layers.emplace_back(Shape(), like_->activation, like_->bias, false,
                               WindowSpec{Shape(size_.size(), taps), channels, {stride}, {dilation}, padding});
  }

  // Leaves at most so many positions along each axis.
  void poolTo(const Shape& positions, Pooling pooling) {
    Shape window = size_;
    for (std::size_t axis = 0; axis < window.size(); ++axis)
      window[axis] = divideRoundingUp(size_[axis], positions[axis]);
    if (std::ranges::max(window) > 1)
      layers.emplace_back(Shape(), Activation::Identity, false, false, WindowSpec{.size = window, .pooling = pooling});
  }

  std::vector<LayerSpec> layers;

 private:
  Shape size_;
  const LayerSpec* like_;
};

// Strides bring a series down to a length that the dilated windows then span whole.
std::vector<LayerSpec> seriesLayers(Index steps, bool classifies, const LayerSpec& like) {
  constexpr Index channels = 24;
  constexpr Index spanned = 48;
  WindowStack stack({steps}, like);
  stack.add(9, channels, steps > spanned ? 2 : 1);
  while (stack.longest() > spanned) stack.add(5, channels, 2);
  for (const Index dilation : {1, 3, 6}) {
    if (dilation == 1 || 4 * dilation < stack.longest())
      stack.add(5, channels, 1, Padding::Same, dilation).residual = true;
  }
  // Two halves keep a hint of when a pattern came. A regression mostly needs more than a hint.
  if (classifies) stack.poolTo({2}, Pooling::Mean);
  return stack.layers;
}

// Strides bring an image down to about 8×8, with more channels as it shrinks. Colour has twice as many.
std::vector<LayerSpec> imageLayers(Extent input, bool classifies, const LayerSpec& like) {
  constexpr Index smallSide = 8;
  const Index unit = input.channels > 1 ? 8 : 4;
  WindowStack stack({input.rows, input.cols}, like);
  if (stack.longest() > 3 * smallSide / 2) {
    stack.add(4, 3 * unit, 2);
  } else {
    stack.add(3, 6 * unit);
  }
  while (stack.longest() > smallSide) stack.add(3, 6 * unit, 2);
  stack.add(3, 9 * unit, 1, stack.shortest() > 4 ? Padding::Valid : Padding::Same);
  // One plane may be a spectrogram, whose rows are bands that must stay apart, and whose columns are times.
  if (classifies) stack.poolTo(input.channels > 1 ? Shape{3, 3} : Shape{smallSide, 2}, Pooling::Max);
  return stack.layers;
}

}  // namespace

bool isSeries(const Shape& input) { return input.size() == 2 && (input[0] < 8 || 2 * input[1] > 3 * input[0]); }

std::vector<LayerSpec> presetLayers(Preset preset, const NetworkSpec& spec, const LayerSpec& like) {
  const Extent input = Extent::of(spec.input, "input");
  const Extent output = Extent::of(spec.output, "output");
  const bool accurate = preset == Preset::Accurate;
  const auto layer = [&](Shape shape, bool residual = false) {
    return LayerSpec{std::move(shape), like.activation, like.bias, residual};
  };
  const bool toField = output.lines() > 1 && output.cols > 1;
  // Windows need an axis to slide along. They lose where things are, which a field or a bilinear head needs.
  constexpr Index shortestAxis = 8;
  if (accurate && !toField && spec.head == Head::Dense && input.cols >= shortestAxis) {
    if (isSeries(spec.input)) return seriesLayers(input.cols, spec.classifies, like);
    if (input.rows >= shortestAxis) return imageLayers(input, spec.classifies, like);
  }
  if (input.lines() == 1 || (input.channels == 1 && input.cols == 1)) {
    const Shape units{fitted(input.size(), 64, 128)};
    if (accurate) return {layer(units), layer(units, true), layer(units, true)};
    return {layer(units), layer(units)};
  }
  // A field is not squeezed far below the size that it must come out at.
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
