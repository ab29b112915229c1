#include "modenet/core/shape.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/error.h"

namespace modenet {

std::string describe(std::span<const Index> shape) {
  std::string text;
  for (const Index size : shape) text += join({text.empty() ? "" : ", ", size});
  return join({"[", text, "]"});
}

std::string describePosition(std::span<const Index> shape, Index offset) {
  Shape position(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; offset /= shape[axis]) position[axis] = offset % shape[axis];
  return describe(position);
}

void requireFits(double bytes, std::string_view name) {
  constexpr double megabyte = 1024.0 * 1024;
  if (bytes <= maxArrayBytes) return;
  fail(ErrorKind::OutOfMemory,
       {name, " needs ", std::ceil(bytes / megabyte), " MB, but the limit is ", maxArrayBytes / megabyte, " MB."});
}

Index checkedSize(std::span<const Index> shape, std::size_t bytesPerElement, std::string_view name) {
  double count = 1;
  for (const Index size : shape) {
    if (size < 1)
      fail(ErrorKind::Shape, {name, " has shape ", describe(shape), ", but every axis must be at least 1."});
    count *= static_cast<double>(size);
  }
  requireFits(count * static_cast<double>(bytesPerElement), name);
  return static_cast<Index>(count);
}

template <typename T>
void requireFinite(std::span<const T> values, std::span<const Index> shape, std::string_view name, Index offset) {
  const auto fault = std::ranges::find_if(values, [](T value) { return !std::isfinite(value); });
  if (fault == values.end()) return;
  const bool mayHaveOverflowed = sizeof(T) == sizeof(float) && std::isinf(*fault);
  fail(ErrorKind::Value, {name, describePosition(shape, offset + (fault - values.begin())), " is ", *fault,
                          mayHaveOverflowed ? " (or past 3.4e38)" : "", ", but every value must be finite."});
}

template void requireFinite(std::span<const float>, std::span<const Index>, std::string_view, Index);
template void requireFinite(std::span<const double>, std::span<const Index>, std::string_view, Index);

}  // namespace modenet
