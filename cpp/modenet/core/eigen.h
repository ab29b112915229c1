#pragma once

#if defined(__EMSCRIPTEN__) && defined(__SSE2__)
#include <emmintrin.h>

// Eigen's exponential converts floats to integers with this. Emscripten emulates it a lane at a time, to match x86 for
// values out of range, which never get there.
#define _mm_cvttps_epi32(x) __m128i(wasm_i32x4_trunc_sat_f32x4(v128_t(x)))
// The same for doubles, which are whole numbers by then.
#define _mm_cvtpd_epi32(x) __m128i(wasm_i32x4_trunc_sat_f64x2_zero(v128_t(x)))
#endif

#include <Eigen/Core>
#include <type_traits>

#include "modenet/core/shape.h"

namespace modenet {

// Elementwise arithmetic on `size` numbers in place.
template <typename T>
auto asArray(T* data, Index size) {
  using Array = Eigen::Array<std::remove_const_t<T>, Eigen::Dynamic, 1>;
  return Eigen::Map<std::conditional_t<std::is_const_v<T>, const Array, Array>>(data, size);
}

}  // namespace modenet
