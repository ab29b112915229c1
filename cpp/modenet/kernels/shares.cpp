#include "modenet/kernels/shares.h"

#include <array>

#include "modenet/kernels/packet.h"

namespace modenet {

template <typename T>
void sharesAbove(T* shares, const T* values, Index size, const T* thresholds) {
  using P = simd::Packet<T>;
  constexpr Index lanes = simd::lanes<P, T>;
  std::array<P, thresholdsInRow> levels;
  std::array<decltype(P{} > P{}), thresholdsInRow> counts{};
  for (Index k = 0; k < thresholdsInRow; ++k) levels[k] = simd::broadcast<P>(thresholds[k]);
  const auto count = [&](P value) {
    // A comparison that holds is −1.
    for (Index k = 0; k < thresholdsInRow; ++k) counts[k] -= value > levels[k];
  };
  Index i = 0;
  MODENET_KEEP_ROLLED
  for (; i + lanes <= size; i += lanes) count(simd::load<P>(values + i));
  if (i < size) {
    P rest = simd::broadcast<P>(T{-INFINITY});
    for (Index lane = 0; lane < lanes - 1; ++lane) rest[lane] = i + lane < size ? values[i + lane] : rest[lane];
    count(rest);
  }
  const T each = 1 / static_cast<T>(size);
  for (Index k = 0; k < thresholdsInRow; ++k) shares[k] = each * simd::sum(__builtin_convertvector(counts[k], P));
}

template void sharesAbove(float*, const float*, Index, const float*);
template void sharesAbove(double*, const double*, Index, const double*);

}  // namespace modenet
