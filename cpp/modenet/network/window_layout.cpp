#include "modenet/network/window_layout.h"

#include "modenet/core/error.h"

namespace modenet {
namespace {

// Their products then stay far within 32 bits.
constexpr Index mostTaps = 1 << 14;
constexpr Index mostWindowChannels = 1 << 14;

// Axis 0 is the rows, and 1 the columns. One number serves both.
Index along(const Shape& numbers, Index axis, Index usual, const std::string& name) {
  if (numbers.empty()) return usual;
  if (numbers.size() > 2)
    fail(ErrorKind::Shape, {name, " is ", describe(numbers), ", but it takes one number or two."});
  const Index number = axis == 0 ? numbers.front() : numbers.back();
  requireCount(number, name, 1, mostTaps);
  return number;
}

Slide slideAlong(const WindowSpec& spec, Index axis, Index length, const std::string& name) {
  Slide slide{.from = length, .size = along(spec.size, axis, length, name + ".window")};
  slide.stride = along(spec.stride, axis, spec.pooling ? slide.size : 1, name + ".stride");
  slide.dilation = along(spec.dilation, axis, 1, name + ".dilation");
  const Index reach = (slide.size - 1) * slide.dilation + 1;
  if (spec.padding == Padding::Valid && reach > length) {
    fail(ErrorKind::Shape, {name, " has a window that spans ", reach, ", but its input has only ", length,
                            ". Use a smaller window, or padding: \"same\"."});
  }
  slide.to =
      spec.padding == Padding::Same ? divideRoundingUp(length, slide.stride) : (length - reach) / slide.stride + 1;
  slide.before = std::max<Index>((slide.to - 1) * slide.stride + reach - length, 0) / 2;
  return slide;
}

}  // namespace

WindowLayout layOut(const WindowSpec& spec, const Shape& input, const std::string& name) {
  const Extent in = Extent::of(input, name);
  Window window{.ofSeries = input.size() < 3 && spec.size.size() < 2};
  if (window.ofSeries && std::max(spec.stride.size(), spec.dilation.size()) > 1)
    fail(ErrorKind::Shape, {name, " slides along one axis, so its stride and dilation must be single numbers."});
  window.channels = window.ofSeries ? in.rows : in.channels;
  if (!window.ofSeries) window.rows = slideAlong(spec, 0, in.rows, name);
  window.cols = slideAlong(spec, 1, in.cols, name);
  if (!spec.pooling) requireCount(spec.channels, name + ".channels", 1, mostWindowChannels);

  const Index channels = spec.pooling ? window.channels : spec.channels;
  if (spec.size.empty()) return {window, {channels}};
  if (window.ofSeries) return {window, {channels, window.cols.to}};
  if (spec.pooling && input.size() < 3) return {window, {window.rows.to, window.cols.to}};
  return {window, {channels, window.rows.to, window.cols.to}};
}

}  // namespace modenet
