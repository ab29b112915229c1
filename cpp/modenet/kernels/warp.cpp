#include "modenet/kernels/warp.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "modenet/kernels/packet.h"

namespace modenet {
namespace {

using P = simd::Packet<float>;

// Whole numbers below 2²³ sit in the low bits of a float that has 2²³ added. That is one addition, where
// wasm's saturating conversion takes seven instructions on x86.
constexpr float integerBias = 0x1p23F;

struct Position {
  P cell;
  P fraction;
};

Position locate(P coordinate, Index size) {
  const P inside = simd::atMost(simd::atLeast(coordinate, P{}), simd::broadcast<P>(static_cast<float>(size - 1)));
  const P below = (simd::atLeast(inside - 0.5F, P{}) + integerBias) - integerBias;
  const P cell = simd::atMost(below, simd::broadcast<P>(static_cast<float>(std::max<Index>(size - 2, 0))));
  return {cell, inside - cell};
}

// Each lane's pixel, blended with its right-hand neighbour. The two are fetched by one load.
template <typename Source>
P blendPairs(const Source* image, const std::array<std::int32_t, 4>& at, P fraction) {
  P left;
  P right;
  if constexpr (std::is_same_v<Source, float>) {
    using Pairs = simd::Packet<double>;
    const auto low = std::bit_cast<P>(Pairs{simd::load<double>(image + at[0]), simd::load<double>(image + at[1])});
    const auto high = std::bit_cast<P>(Pairs{simd::load<double>(image + at[2]), simd::load<double>(image + at[3])});
    left = __builtin_shufflevector(low, high, 0, 2, 4, 6);
    right = __builtin_shufflevector(low, high, 1, 3, 5, 7);
  } else {
    const auto pair = [&](int lane) { return static_cast<std::int32_t>(simd::load<std::uint16_t>(image + at[lane])); };
    const simd::Integers pairs{pair(0), pair(1), pair(2), pair(3)};
    left = __builtin_convertvector(pairs & 0xff, P);
    right = __builtin_convertvector(pairs >> 8, P);
  }
  return simd::multiplyAdd(right - left, fraction, left);
}

}  // namespace

template <typename Source>
void warp(float* to, const Source* from, Index rows, Index cols, const Affine& map) {
  const Affine m = map;
  const float midRow = static_cast<float>(rows - 1) / 2;
  const float midCol = static_cast<float>(cols - 1) / 2;
  for (Index row = 0; row < rows; ++row, to += cols) {
    const float down = static_cast<float>(row) - midRow;
    const float rowStart = midRow + m.rowShift + m.rowFromRow * down;
    const float colStart = midCol + m.colShift + m.colFromRow * down;
    for (Index col = 0; col < cols; col += 4) {
      const P across = simd::laneIndices<float>() + (static_cast<float>(col) - midCol);
      const Position y = locate(across * m.rowFromCol + rowStart, rows);
      const Position x = locate(across * m.colFromCol + colStart, cols);
      const auto biased = std::bit_cast<simd::Integers>(y.cell * static_cast<float>(cols) + x.cell + integerBias);
      const auto at = std::bit_cast<std::array<std::int32_t, 4>>(biased & 0x7fffff);
      const P upper = blendPairs(from, at, x.fraction);
      const P lower = rows > 1 ? blendPairs(from + cols, at, x.fraction) : upper;
      const P value = simd::multiplyAdd(lower - upper, y.fraction, upper);
      if (col + 4 <= cols) {
        simd::store(to + col, value);
      } else {
        for (Index lane = 0; col + lane < cols; ++lane) to[col + lane] = value[lane];
      }
    }
  }
}

template void warp(float*, const std::uint8_t*, Index, Index, const Affine&);
template void warp(float*, const float*, Index, Index, const Affine&);

}  // namespace modenet
