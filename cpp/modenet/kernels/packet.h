#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#endif

#include "modenet/core/shape.h"

#ifdef __clang__
#define MODENET_KEEP_ROLLED _Pragma("clang loop vectorize(disable) unroll(disable)")
#else
#define MODENET_KEEP_ROLLED
#endif

// 128-bit vectors through the compiler's own vector types. Eigen's packets would do, but for one thing:
// it reaches wasm through emulated SSE, and so never emits the relaxed multiply-add.
namespace modenet::simd {

template <typename T>
struct PacketOf;
template <>
struct PacketOf<float> {
  using Type [[gnu::vector_size(16)]] = float;
};
template <>
struct PacketOf<double> {
  using Type [[gnu::vector_size(16)]] = double;
};

template <typename T>
using Packet = typename PacketOf<T>::Type;
using Integers [[gnu::vector_size(16)]] = std::int32_t;
using Unsigneds [[gnu::vector_size(16)]] = std::uint32_t;

// Everything below takes a packet or a plain scalar as P, so that one loop body also serves what is left over.
template <typename P, typename T>
inline constexpr Index lanes = std::is_same_v<P, T> ? 1 : 16 / sizeof(T);

template <typename P, typename T>
P load(const T* from) {
  P value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename P, typename T>
void store(T* to, P value) {
  std::memcpy(to, &value, sizeof value);
}

template <typename P, typename T>
P broadcast(T value) {
  return value - P{};
}

// 0, 1, ...
template <typename T>
Packet<T> laneIndices() {
  if constexpr (std::is_same_v<T, float>) {
    return Packet<T>{0, 1, 2, 3};
  } else {
    return Packet<T>{0, 1};
  }
}

#ifdef __wasm_relaxed_simd__
inline constexpr bool hasFusedMultiplyAdd = true;
#else
inline constexpr bool hasFusedMultiplyAdd = false;
#endif

// a·b + c
template <typename P>
P multiplyAdd(P a, P b, P c) {
#ifdef __wasm_relaxed_simd__
  if constexpr (std::is_same_v<P, Packet<float>>) return __builtin_wasm_relaxed_madd_f32x4(a, b, c);
  if constexpr (std::is_same_v<P, Packet<double>>) return __builtin_wasm_relaxed_madd_f64x2(a, b, c);
#endif
  return a * b + c;
}

// These two are written so that each is one instruction in wasm and on x86. A NaN in `value` passes through.
template <typename P>
P atLeast(P value, P low) {
  return value < low ? low : value;
}
template <typename P>
P atMost(P value, P high) {
  return high < value ? high : value;
}

// `value` where the comparison held, and zero elsewhere. Never a branch, which would be mispredicted half the time.
template <typename Mask, typename P>
P keepWhere(Mask held, P value) {
  if constexpr (std::is_same_v<Mask, bool>) {
    return value * static_cast<P>(held);
  } else {
    return std::bit_cast<P>(held & std::bit_cast<Mask>(value));
  }
}

// Bytes or floats from memory, as floats.
template <typename P, typename Source>
P loadAsFloat(const Source* from) {
  if constexpr (std::is_same_v<Source, float>) {
    return load<P>(from);
  } else if constexpr (std::is_same_v<P, float>) {
    return *from;
  } else {
#ifdef __wasm_simd128__
    return wasm_f32x4_convert_i32x4(
        wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(from))));
#else
    return __builtin_convertvector((Integers{from[0], from[1], from[2], from[3]}), P);
#endif
  }
}

// Numbers of any type from memory, as doubles.
template <typename P, typename Source>
P loadAsDouble(const Source* from) {
  if constexpr (std::is_same_v<P, double>) {
    return *from;
  } else {
    return P{static_cast<double>(from[0]), static_cast<double>(from[1])};
  }
}

template <typename P>
P squareRoot(P value) {
  if constexpr (std::is_floating_point_v<P>) {
    return std::sqrt(value);
  } else {
#ifdef __wasm_simd128__
    return __builtin_elementwise_sqrt(value);
#else
    for (int lane = 0; lane < static_cast<int>(sizeof value / sizeof value[0]); ++lane)
      value[lane] = std::sqrt(value[lane]);
    return value;
#endif
  }
}

template <typename P>
auto sum(P value) {
  if constexpr (std::is_same_v<P, Packet<float>>) {
    const P halves = value + __builtin_shufflevector(value, value, 2, 3, 2, 3);
    return halves[0] + halves[1];
  } else if constexpr (std::is_same_v<P, Packet<double>>) {
    return value[0] + value[1];
  } else {
    return value;
  }
}

// Transposes the square that one packet for each lane makes.
inline void transpose(Packet<float>* rows) {
  const auto low01 = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
  const auto high01 = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
  const auto low23 = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
  const auto high23 = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
  rows[0] = __builtin_shufflevector(low01, low23, 0, 1, 4, 5);
  rows[1] = __builtin_shufflevector(low01, low23, 2, 3, 6, 7);
  rows[2] = __builtin_shufflevector(high01, high23, 0, 1, 4, 5);
  rows[3] = __builtin_shufflevector(high01, high23, 2, 3, 6, 7);
}
inline void transpose(Packet<double>* rows) {
  const auto low = __builtin_shufflevector(rows[0], rows[1], 0, 2);
  rows[1] = __builtin_shufflevector(rows[0], rows[1], 1, 3);
  rows[0] = low;
}

// Lane i of the result is the sum of packets[i], which are overwritten.
inline Packet<float> sumEach(Packet<float>* packets) {
  transpose(packets);
  return (packets[0] + packets[1]) + (packets[2] + packets[3]);
}
inline Packet<double> sumEach(Packet<double>* packets) {
  transpose(packets);
  return packets[0] + packets[1];
}

// Calls body(P{}, i) along [0, size): with packets while they fit, then with scalars.
template <typename T, typename Body>
[[gnu::always_inline]] inline void forEachPacket(Index size, const Body& body) {
  constexpr Index step = lanes<Packet<T>, T>;
  Index i = 0;
  MODENET_KEEP_ROLLED
  for (; i + step <= size; i += step) body(Packet<T>{}, i);
  MODENET_KEEP_ROLLED
  for (; i < size; ++i) body(T{}, i);
}

// For short rows, where those scalars would be much of the work: the last packet overlaps the one before it instead.
// Calls body(P{}, i, unlessDone), where unlessDone(old, fresh) is `old` in the lanes that were visited already.
template <typename T, typename Body>
[[gnu::always_inline]] inline void forEachOverlappingPacket(Index size, const Body& body) {
  using P = Packet<T>;
  constexpr Index step = lanes<P, T>;
  const auto takeFresh = [](auto, auto fresh) { return fresh; };
  Index i = 0;
  MODENET_KEEP_ROLLED
  for (; i + step <= size; i += step) body(P{}, i, takeFresh);
  // One double is as cheap alone.
  if (step > 2 && 0 < i && i < size) {
    const auto done = laneIndices<T>() < static_cast<T>(i + step - size);
    body(P{}, size - step, [done](P old, P fresh) { return done ? old : fresh; });
    return;
  }
  MODENET_KEEP_ROLLED
  for (; i < size; ++i) body(T{}, i, takeFresh);
}

}  // namespace modenet::simd
