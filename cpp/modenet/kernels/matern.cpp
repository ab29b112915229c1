#include "modenet/kernels/matern.h"

#include <algorithm>
#include <array>

#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/packet.h"

namespace modenet {
namespace {

// Beyond it a correlation is nothing, and its products would be subnormal numbers, which are slow.
constexpr double farthestExponent = 100;

// values ← (constant·(1 + s) + curvature·s²)·exp(−s)
[[gnu::noinline]] void dampedPolynomial(double* values, Index size, double constant, double curvature) {
  constexpr Index chunk = 256;
  std::array<double, chunk> decays;
  for (; size > 0; values += chunk, size -= chunk) {
    const Index count = std::min(size, chunk);
    simd::forEachPacket<double>(count, [&]<typename P>(P, Index i) {
      const P s = simd::atMost(simd::squareRoot(5 * simd::load<P>(values + i)), simd::broadcast<P>(farthestExponent));
      simd::store(&decays[i], -s);
      simd::store(values + i, constant + s * (constant + s * curvature));
    });
    exponentiate(decays.data(), count);
    scaleColumns({values, 1, count}, {values, 1, count}, decays.data());
  }
}

}  // namespace

void squaredDistances(double* to, const double* point, const MatrixView<const double>& others) {
  std::fill_n(to, others.cols, 0.0);
  MODENET_KEEP_ROLLED
  for (Index dimension = 0; dimension < others.rows; ++dimension) {
    simd::forEachPacket<double>(others.cols,
                                [to, own = point[dimension], row = &others(dimension, 0)]<typename P>(P, Index i) {
                                  const P difference = simd::load<P>(row + i) - own;
                                  simd::store(to + i, simd::multiplyAdd(difference, difference, simd::load<P>(to + i)));
                                });
  }
}

void matern(double* values, Index size) { dampedPolynomial(values, size, 1, 1.0 / 3); }

void maternSlope(double* values, Index size) { dampedPolynomial(values, size, 5.0 / 3, 0); }

}  // namespace modenet
