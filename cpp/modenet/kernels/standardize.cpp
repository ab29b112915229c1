#include "modenet/kernels/standardize.h"

#include <algorithm>
#include <cstdint>

#include "modenet/kernels/packet.h"

namespace modenet {
namespace {

template <typename P, typename Source>
P difference(const Source* from, P offset) {
  if constexpr (!std::is_same_v<Source, double>) {
    return simd::loadAsFloat<P>(from) - offset;
  } else if constexpr (std::is_same_v<P, float>) {
    return static_cast<float>(*from - offset);
  } else {
    using Doubles [[gnu::vector_size(32)]] = double;
    Doubles raw;
    std::memcpy(&raw, from, sizeof raw);
    return __builtin_convertvector(raw - __builtin_convertvector(offset, Doubles), P);
  }
}

template <bool WithRemainders, typename Source>
float standardizeRows(const MatrixView<float>& to, const Source* from, Standardization map) {
  const bool contiguous = to.rowStride == to.cols;
  const Index rows = contiguous ? 1 : to.rows;
  const Index cols = contiguous ? to.rows * to.cols : to.cols;
  const Index stride = to.rowStride;
  float* out = to.data;
  // Without their signs, floats are ordered as their bits are, with NaN above infinity.
  constexpr std::int32_t magnitude = 0x7fffffff;
  simd::Integers packets{};
  std::int32_t scalars = 0;
  for (Index row = 0; row < rows; ++row, out += stride, from += cols, map.offsets += cols, map.factors += cols) {
    simd::forEachOverlappingPacket<float>(cols, [&]<typename P>(P, Index i, auto) {
      P value = difference(from + i, simd::load<P>(map.offsets + i));
      if constexpr (WithRemainders) value -= simd::load<P>(map.remainders + row * cols + i);
      value *= simd::load<P>(map.factors + i);
      simd::store(out + i, value);
      if constexpr (std::is_same_v<P, float>) {
        scalars = std::max(scalars, std::bit_cast<std::int32_t>(value) & magnitude);
      } else {
        packets = simd::atLeast(packets, std::bit_cast<simd::Integers>(value) & magnitude);
      }
    });
  }
  return std::bit_cast<float>(std::max({packets[0], packets[1], packets[2], packets[3], scalars}));
}

}  // namespace

float standardize(const MatrixView<float>& to, Values from, const Standardization& map) {
  return from.visit([&](const auto* values) {
    return map.remainders != nullptr ? standardizeRows<true>(to, values, map) : standardizeRows<false>(to, values, map);
  });
}

void destandardize(float* to, const float* from, const Standardization& map, Index size) {
  simd::forEachPacket<float>(size, [to, from, map]<typename P>(P, Index i) {
    simd::store(to + i, simd::load<P>(from + i) / simd::load<P>(map.factors + i) + simd::load<P>(map.offsets + i));
  });
}

double squaredDistance(const float* a, Values b, Index size) {
  return b.visit([=](const auto* values) {
    simd::Packet<double> packets{};
    double scalars = 0;
    simd::forEachPacket<double>(size, [&]<typename P>(P, Index i) {
      const P difference = simd::loadAsDouble<P>(a + i) - simd::loadAsDouble<P>(values + i);
      if constexpr (std::is_same_v<P, double>) {
        scalars += difference * difference;
      } else {
        packets += difference * difference;
      }
    });
    return simd::sum(packets) + scalars;
  });
}

double unscaledSquaredDistance(const float* a, const float* b, const float* factors, Index size) {
  // In the first element's unit, so that the squares stay within float32 whatever the raw unit is.
  const float unit = factors[0];
  simd::Packet<float> packets{};
  float scalars = 0;
  simd::forEachPacket<float>(size, [&]<typename P>(P, Index i) {
    const P difference = (simd::load<P>(a + i) - simd::load<P>(b + i)) * (unit / simd::load<P>(factors + i));
    if constexpr (std::is_same_v<P, float>) {
      scalars += difference * difference;
    } else {
      packets += difference * difference;
    }
  });
  return static_cast<double>(simd::sum(packets) + scalars) / unit / unit;
}

}  // namespace modenet
