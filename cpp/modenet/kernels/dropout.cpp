#include "modenet/kernels/dropout.h"

#include "modenet/core/random.h"
#include "modenet/kernels/packet.h"

namespace modenet {
namespace {

// Marsaglia's xorshift, one generator in each lane.
class RandomLanes {
 public:
  explicit RandomLanes(std::uint64_t seed) {
    Random random(seed);
    for (int lane = 0; lane < 4; ++lane) state_[lane] = static_cast<std::uint32_t>(random.bits()) | 1U;
  }

  simd::Integers next() {
    state_ ^= state_ << 13U;
    state_ ^= state_ >> 17U;
    state_ ^= state_ << 5U;
    return std::bit_cast<simd::Integers>(state_);
  }

 private:
  simd::Unsigneds state_{};
};

}  // namespace

void addNoise(float* values, Index size, float limit, std::uint64_t seed) {
  using P = simd::Packet<float>;
  RandomLanes random(seed);
  simd::forEachPacket<float>(size, [&]<typename Part>(Part, Index i) {
    const P noise = __builtin_convertvector(random.next(), P) * (limit * 0x1p-31F);
    simd::store(values + i, simd::load<Part>(values + i) + simd::load<Part>(&noise));
  });
}

template <typename T>
void dropOut(T* to, const T* from, Index size, float rate, std::uint64_t seed) {
  RandomLanes random(seed);
  const auto threshold = static_cast<std::int32_t>((static_cast<double>(rate) - 0.5) * 0x1p32);
  const auto gain = simd::broadcast<simd::Packet<float>>(1 / (1 - rate));
  for (Index i = 0; i < size; i += 4) {
    const auto factors = simd::keepWhere(random.next() >= threshold, gain);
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
