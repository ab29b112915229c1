#include "modenet/core/extent.h"

#include "modenet/core/error.h"

namespace modenet {

Extent Extent::of(const Shape& shape, std::string_view name) {
  // An image of 2048 × 2048. Several blocks of such samples must fit the heap.
  constexpr Index maxValues = 1 << 22;
  if (shape.empty() || shape.size() > 3) {
    fail(ErrorKind::Shape,
         {name, " is ", describe(shape), ", but it must be [size], [rows, cols] or [channels, rows, cols]."});
  }
  if (checkedSize(shape, 1, name) > maxValues) {
    fail(ErrorKind::Shape, {name, " is ", describe(shape), ", but the limit is ", maxValues, " values."});
  }
  const auto fromEnd = [&](std::size_t axis) { return axis < shape.size() ? shape[shape.size() - 1 - axis] : 1; };
  return {fromEnd(2), fromEnd(1), fromEnd(0)};
}

}  // namespace modenet
