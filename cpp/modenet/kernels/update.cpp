#include "modenet/kernels/update.h"

#include "modenet/kernels/packet.h"

namespace modenet {
namespace {

// Added to gradients so that the averages of a dead unit never decay into subnormal numbers,
// which wasm cannot flush and many processors handle a hundred times slower.
constexpr float subnormalGuard = 1e-15F;
// A shorter memory than the usual 0.999 suits fits of a few thousand steps.
constexpr float varianceDecay = 0.99F;
// Kingma and Ba's, which keeps the step finite where the gradient has been zero.
constexpr float adamEpsilon = 1e-8F;

template <typename T, typename Direction>
bool update(UpdateArrays<T> arrays, UpdateRates<T> rates, const Direction& direction) {
  // w·0 is NaN exactly where w is not finite.
  simd::Packet<T> faults{};
  simd::forEachPacket<T>(arrays.size, [&]<typename P>(P, Index i) {
    const P gradient = simd::multiplyAdd(simd::load<P>(arrays.gradient + i), simd::broadcast<P>(rates.gradientScale),
                                         simd::broadcast<P>(T{subnormalGuard}));
    const P next = simd::multiplyAdd(direction(gradient, i), simd::broadcast<P>(-rates.rate),
                                     simd::load<P>(arrays.weights + i) * rates.retained);
    simd::store(arrays.weights + i, next);
    faults += next * T{0};
  });
  return simd::sum(faults) == 0;
}

template <typename P, typename T>
P blendInto(T* average, P value, T decay) {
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

template <typename T>
bool adamUpdate(UpdateArrays<T> arrays, UpdateRates<T> rates) {
  return update(arrays, rates, [=]<typename P>(P gradient, Index i) {
    const P mean = blendInto(arrays.mean + i, gradient, rates.meanDecay);
    return mean /
           (simd::squareRoot(blendInto(arrays.variance + i, gradient * gradient, T{varianceDecay})) + T{adamEpsilon});
  });
}

template <typename T>
bool momentumUpdate(UpdateArrays<T> arrays, UpdateRates<T> rates) {
  return update(arrays, rates, [=]<typename P>(P gradient, Index i) {
    const P velocity = simd::multiplyAdd(simd::load<P>(arrays.mean + i), simd::broadcast<P>(rates.meanDecay), gradient);
    simd::store(arrays.mean + i, velocity);
    return velocity;
  });
}

template bool adamUpdate(UpdateArrays<float>, UpdateRates<float>);
template bool adamUpdate(UpdateArrays<double>, UpdateRates<double>);
template bool momentumUpdate(UpdateArrays<float>, UpdateRates<float>);
template bool momentumUpdate(UpdateArrays<double>, UpdateRates<double>);

}  // namespace modenet
