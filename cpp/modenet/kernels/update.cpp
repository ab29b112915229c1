#include "modenet/kernels/update.h"

#include "modenet/kernels/packet.h"

namespace modenet {
namespace {

// Added to gradients so that the averages of a dead unit never decay into subnormal numbers,
// which wasm cannot flush and many processors handle a hundred times slower.
constexpr float subnormalGuard = 1e-15F;
constexpr float varianceDecay = 0.99F;
constexpr float adamEpsilon = 1e-8F;

template <typename Direction>
bool update(UpdateArrays arrays, UpdateRates rates, const Direction& direction) {
  // w·0 is NaN exactly where w is not finite.
  simd::Packet<float> faults{};
  simd::forEachPacket<float>(arrays.size, [&]<typename P>(P, Index i) {
    const P gradient = simd::multiplyAdd(simd::load<P>(arrays.gradient + i), simd::broadcast<P>(rates.gradientScale),
                                         simd::broadcast<P>(subnormalGuard));
    const P next = simd::multiplyAdd(direction(gradient, i), simd::broadcast<P>(-rates.rate),
                                     simd::load<P>(arrays.weights + i) * rates.retained);
    simd::store(arrays.weights + i, next);
    faults += next * 0.0F;
  });
  return simd::sum(faults) == 0;
}

template <typename P>
P blendInto(float* average, P value, float decay) {
  const P blended = simd::multiplyAdd(simd::load<P>(average) - value, simd::broadcast<P>(decay), value);
  simd::store(average, blended);
  return blended;
}

}  // namespace

double adamCorrection(double meanDecay, double steps) {
  const auto learned = [steps](double decay) {
    return 1 - std::pow(static_cast<float>(decay), static_cast<float>(steps));
  };
  return std::sqrt(learned(varianceDecay)) / learned(meanDecay);
}

bool adamUpdate(UpdateArrays arrays, UpdateRates rates) {
  return update(arrays, rates, [=]<typename P>(P gradient, Index i) {
    const P mean = blendInto(arrays.mean + i, gradient, rates.meanDecay);
    return mean / (simd::squareRoot(blendInto(arrays.variance + i, gradient * gradient, varianceDecay)) + adamEpsilon);
  });
}

bool momentumUpdate(UpdateArrays arrays, UpdateRates rates) {
  return update(arrays, rates, [=]<typename P>(P gradient, Index i) {
    const P velocity = simd::multiplyAdd(simd::load<P>(arrays.mean + i), simd::broadcast<P>(rates.meanDecay), gradient);
    simd::store(arrays.mean + i, velocity);
    return velocity;
  });
}

}  // namespace modenet
