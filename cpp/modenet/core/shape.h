#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace modenet {

using Index = std::ptrdiff_t;
using Shape = std::vector<Index>;

// The largest single array, in bytes. Its offsets fit a signed 32-bit Index with room to spare.
inline constexpr double maxArrayBytes = 1024.0 * 1024 * 1024;

constexpr Index divideRoundingUp(Index value, Index divisor) { return (value + divisor - 1) / divisor; }

// "[28, 28]"
std::string describe(std::span<const Index> shape);

// "[3, 0, 5]": the position of a row-major offset.
std::string describePosition(std::span<const Index> shape, Index offset);

// Refuses an array past `maxArrayBytes`. The size is a double, so that computing it cannot overflow.
void requireFits(double bytes, std::string_view name);

// The number of elements. Refuses an axis below 1, and an array past `maxArrayBytes`.
Index checkedSize(std::span<const Index> shape, std::size_t bytesPerElement, std::string_view name);

// Refuses NaN and infinity, giving the position of the first. `values` start at `offset` in the array.
template <typename T>
void requireFinite(std::span<const T> values, std::span<const Index> shape, std::string_view name, Index offset = 0);

}  // namespace modenet
