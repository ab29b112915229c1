#pragma once

#include "modenet/kernels/packet.h"

// Packets whose lanes lie some stride apart in memory.
namespace modenet::simd {

// `Known` is the stride if that is 1 or 2, which have quick forms, and otherwise 0. That of 1 also takes scalars.
template <Index Known>
struct Stride {
  Index value = Known;

  template <typename P, typename T>
  P load(const T* from) const {
    if constexpr (Known == 1) {
      return simd::load<P>(from);
    } else if constexpr (Known == 2 && lanes<P, T> == 4) {
      return __builtin_shufflevector(simd::load<P>(from), simd::load<P>(from + 3), 0, 2, 5, 7);
    } else if constexpr (lanes<P, T> == 4) {
      return P{from[0], from[value], from[2 * value], from[3 * value]};
    } else {
      return P{from[0], from[value]};
    }
  }

  template <typename P, typename T>
  void store(T* to, P values) const {
    if constexpr (Known == 1) {
      simd::store(to, values);
    } else {
      for (Index lane = 0; lane < lanes<P, T>; ++lane) to[lane * value] = values[lane];
    }
  }

  // At a stride of 2, it may also add zero to the value after the last.
  template <typename P, typename T>
  void add(T* to, P terms) const {
    if constexpr (Known == 1) {
      store(to, simd::load<P>(to) + terms);
    } else if constexpr (Known == 2 && lanes<P, T> == 4) {
      Stride<1>().add(to, P{__builtin_shufflevector(terms, P{}, 0, 4, 1, 5)});
      Stride<1>().add(to + 4, P{__builtin_shufflevector(terms, P{}, 2, 6, 3, 7)});
    } else {
      for (Index lane = 0; lane < lanes<P, T>; ++lane) to[lane * value] += terms[lane];
    }
  }
};

// Calls use(a Stride). Doubles serve only derivatives, and are not worth the quick forms' code.
template <typename T, typename Use>
[[gnu::always_inline]] inline void withStride(Index stride, const Use& use) {
  if constexpr (std::is_same_v<T, float>) {
    if (stride == 1) return use(Stride<1>());
    if (stride == 2) return use(Stride<2>());
  }
  use(Stride<0>{stride});
}

}  // namespace modenet::simd
