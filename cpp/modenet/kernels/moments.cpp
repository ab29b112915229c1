#include "modenet/kernels/moments.h"

#include "modenet/kernels/packet.h"

namespace modenet {

Moments::Moments(Index size)
    : floors(size, -HUGE_VAL),
      ceilings(size, HUGE_VAL),
      means(size),
      squaredDeviations(size),
      lowest(ceilings),
      highest(floors) {}

// Welford's update.
void Moments::add(Values sample) {
  const double share = 1 / ++count;
  sample.visit([&](const auto* values) {
    simd::forEachPacket<double>(
        std::ssize(means),
        [values, share, floor = floors.data(), ceiling = ceilings.data(), mean = means.data(),
         deviations = squaredDeviations.data(), low = lowest.data(), high = highest.data()]<typename P>(P, Index i) {
          const P value = simd::atMost(simd::atLeast(simd::loadAsDouble<P>(values + i), simd::load<P>(floor + i)),
                                       simd::load<P>(ceiling + i));
          const P step = value - simd::load<P>(mean + i);
          const P moved = simd::load<P>(mean + i) + step * share;
          simd::store(mean + i, moved);
          simd::store(deviations + i, simd::load<P>(deviations + i) + step * (value - moved));
          simd::store(low + i, simd::atMost(simd::load<P>(low + i), value));
          simd::store(high + i, simd::atLeast(simd::load<P>(high + i), value));
        });
  });
}

double farthestInRadii(Values sample, const double* centres, const double* radii, Index size) {
  return sample.visit([=](const auto* values) {
    simd::Packet<double> farthest{};
    simd::forEachPacket<double>(size, [&]<typename P>(P, Index i) {
      const P distance = (simd::loadAsDouble<P>(values + i) - simd::load<P>(centres + i)) / simd::load<P>(radii + i);
      farthest = simd::atLeast(farthest, simd::broadcast<simd::Packet<double>>(simd::atLeast(distance, -distance)));
    });
    return std::max(farthest[0], farthest[1]);
  });
}

}  // namespace modenet
