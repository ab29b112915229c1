#include "modenet/kernels/dropout.h"

#include "modenet/core/random.h"
#include "modenet/kernels/packet.h"

namespace modenet {

template <typename T>
void dropOut(T* to, const T* from, Index size, float rate, std::uint64_t seed) {
  Random random(seed);
  simd::Unsigneds state{};
  for (int lane = 0; lane < 4; ++lane) state[lane] = static_cast<std::uint32_t>(random.bits()) | 1U;
  const auto threshold = static_cast<std::int32_t>((static_cast<double>(rate) - 0.5) * 0x1p32);
  const auto gain = simd::broadcast<simd::Packet<float>>(1 / (1 - rate));
  for (Index i = 0; i < size; i += 4) {
    // Marsaglia's xorshift, one generator in each lane.
    state ^= state << 13U;
    state ^= state >> 17U;
    state ^= state << 5U;
    const auto factors = simd::keepWhere(std::bit_cast<simd::Integers>(state) >= threshold, gain);
    if constexpr (std::is_same_v<T, float>) {
      if (i + 4 <= size) {
        simd::store(to + i, simd::load<simd::Packet<float>>(from + i) * factors);
        continue;
      }
    }
    for (Index lane = 0; lane < 4 && i + lane < size; ++lane) to[i + lane] = from[i + lane] * factors[lane];
  }
}

template void dropOut(float*, const float*, Index, float, std::uint64_t);
template void dropOut(double*, const double*, Index, float, std::uint64_t);

}  // namespace modenet
