// The machine's limit as wasm sees it: multiply-adds on registers, with enough independent sums to hide their latency.
#include <array>

#include "modenet/kernels/packet.h"

namespace {

using P = modenet::simd::Packet<float>;
constexpr int sumCount = 12;
std::array<P, sumCount + 2> memory{};

}  // namespace

// Returns the number of floating-point operations.
extern "C" [[clang::export_name("multiplyAdds")]] double multiplyAdds(int rounds, float seed) {
  std::array<P, sumCount> sums;
  for (int i = 0; i < sumCount; ++i) sums[i] = memory[i];
  const P factor = memory[sumCount] + seed;
  const P term = memory[sumCount + 1] + seed;
  for (int round = 0; round < rounds; ++round) {
    for (P& sum : sums) sum = modenet::simd::multiplyAdd(sum, factor, term);
  }
  for (int i = 0; i < sumCount; ++i) memory[i] = sums[i];
  return 2.0 * 4 * sumCount * rounds;
}
