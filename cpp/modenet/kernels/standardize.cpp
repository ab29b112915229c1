#include "modenet/kernels/standardize.h"

#include <cstdint>

#include "modenet/kernels/packet.h"

namespace modenet {

template <typename Source>
bool standardize(const MatrixView<float>& to, const Source* from, const float* offsets, const float* factors) {
  const bool contiguous = to.rowStride == to.cols;
  const Index rows = contiguous ? 1 : to.rows;
  const Index cols = contiguous ? to.rows * to.cols : to.cols;
  const Index stride = to.rowStride;
  float* out = to.data;
  // x·0 is ±0 for a finite x, and otherwise NaN, so these gather no bit but the sign.
  simd::Integers packets{};
  std::int32_t scalars = 0;
  for (Index row = 0; row < rows; ++row, out += stride, from += cols, offsets += cols, factors += cols) {
    simd::forEachOverlappingPacket<float>(cols, [&]<typename P>(P, Index i, auto) {
      const P raw = simd::loadAsFloat<P>(from + i);
      simd::store(out + i, (raw - simd::load<P>(offsets + i)) * simd::load<P>(factors + i));
      if constexpr (std::is_same_v<Source, float> && std::is_same_v<P, float>) {
        scalars |= std::bit_cast<std::int32_t>(raw * 0);
      } else if constexpr (std::is_same_v<Source, float>) {
        packets |= std::bit_cast<simd::Integers>(raw * 0);
      }
    });
  }
  return std::bit_cast<float>(packets[0] | packets[1] | packets[2] | packets[3] | scalars) == 0;
}

void destandardize(float* to, const float* from, const float* offsets, const float* factors, Index size) {
  simd::forEachPacket<float>(size, [=]<typename P>(P, Index i) {
    simd::store(to + i, simd::load<P>(from + i) / simd::load<P>(factors + i) + simd::load<P>(offsets + i));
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

template bool standardize(const MatrixView<float>&, const std::uint8_t*, const float*, const float*);
template bool standardize(const MatrixView<float>&, const float*, const float*, const float*);

}  // namespace modenet
