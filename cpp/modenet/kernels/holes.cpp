#include "modenet/kernels/holes.h"

#include "modenet/kernels/packet.h"

namespace modenet {

double fillHoles(double* x, const double* fit, const std::uint8_t* observed, double relaxation, Index size) {
  simd::Packet<double> packets{};
  double scalars = 0;
  simd::forEachPacket<double>(size, [&]<typename P>(P, Index i) {
    const P difference = simd::load<P>(fit + i) - simd::load<P>(x + i);
    const P known = simd::keepWhere(simd::loadAsDouble<P>(observed + i) > P{}, difference);
    simd::store(x + i, simd::load<P>(x + i) + (difference - known) * relaxation);
    if constexpr (std::is_same_v<P, double>) {
      scalars += known * known;
    } else {
      packets += known * known;
    }
  });
  return simd::sum(packets) + scalars;
}

}  // namespace modenet
