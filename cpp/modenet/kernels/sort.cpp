#include "modenet/kernels/sort.h"

#include <bit>

#include "modenet/kernels/packet.h"

namespace modenet {

// Knuth, The Art of Computer Programming, volume 3, algorithm 5.2.2 M, with its names.
void sortColumns(const MatrixView<double>& matrix) {
  const auto [data, rows, cols, stride, unused] = matrix;
  const auto top = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(rows)) / 2);
  for (Index p = top; p > 0; p /= 2) {
    for (Index q = top, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p) {
      for (Index i = 0; i < rows - d; ++i) {
        if ((i & p) != r) continue;
        double* low = data + i * stride;
        double* high = low + d * stride;
        simd::forEachPacket<double>(cols, [=]<typename P>(P, Index j) {
          const P a = simd::load<P>(low + j);
          const P b = simd::load<P>(high + j);
          simd::store(low + j, simd::atMost(a, b));
          simd::store(high + j, simd::atLeast(b, a));
        });
      }
    }
  }
}

}  // namespace modenet
