#include "modenet/kernels/elementwise.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "modenet/kernels/in_place.h"
#include "modenet/kernels/packet.h"

namespace modenet {

template <typename T>
void addScaled(T* to, const T* a, T factor, const T* b, Index size) {
  simd::forEachPacket<T>(size, [=]<typename P>(P, Index i) {
    simd::store(to + i, simd::multiplyAdd(simd::broadcast<P>(factor), simd::load<P>(b + i), simd::load<P>(a + i)));
  });
}

template <typename T>
void scale(T* values, T factor, Index size) {
  simd::forEachPacket<T>(size,
                         [=]<typename P>(P, Index i) { simd::store(values + i, simd::load<P>(values + i) * factor); });
}

template <typename T>
void exponentiate(T* values, Index size) {
  transformInPlace(values, size, [](auto array) { return array.exp(); });
}

template <typename T>
T dot(const T* a, const T* b, Index size) {
  using P = simd::Packet<T>;
  constexpr Index lanes = simd::lanes<P, T>;
  // Rounding grows with the length of a running sum, so long ones are added up in halves.
  constexpr Index longestRun = 2048;
  if (size > longestRun) {
    const Index half = size / (8 * lanes) * 4 * lanes;
    return dot(a, b, half) + dot(a + half, b + half, size - half);
  }
  // Four sums hide the latency of the additions.
  std::array<P, 4> sums{};
  Index i = 0;
  MODENET_KEEP_ROLLED
  for (; i + 4 * lanes <= size; i += 4 * lanes) {
    for (Index k = 0; k < 4; ++k)
      sums[k] = simd::multiplyAdd(simd::load<P>(a + i + k * lanes), simd::load<P>(b + i + k * lanes), sums[k]);
  }
  MODENET_KEEP_ROLLED
  for (; i + lanes <= size; i += lanes)
    sums[0] = simd::multiplyAdd(simd::load<P>(a + i), simd::load<P>(b + i), sums[0]);
  T total = simd::sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
  MODENET_KEEP_ROLLED
  for (; i < size; ++i) total += a[i] * b[i];
  return total;
}

void scaleColumns(const MatrixView<double>& to, const MatrixView<const double>& from, const double* factors) {
  for (Index row = 0; row < to.rows; ++row) {
    double* out = &to(row, 0);
    const double* in = &from(row, 0);
    simd::forEachPacket<double>(to.cols, [=]<typename P>(P, Index i) {
      simd::store(out + i, simd::load<P>(in + i) * simd::load<P>(factors + i));
    });
  }
}

template <typename T>
void outerProducts(const MatrixView<T>& to, const MatrixView<const T>& left, const MatrixView<const T>& right) {
  // With one column on the right, it is the left that fills the packets.
  const MatrixView<const T> outer = right.cols == 1 ? right : left;
  const MatrixView<const T> inner = right.cols == 1 ? left : right;
  for (Index row = 0; row < to.rows; ++row) {
    const T* in = &inner(row, 0);
    T* out = &to(row, 0);
    for (Index k = 0; k < outer.cols; ++k, out += inner.cols) {
      const T factor = outer(row, k);
      simd::forEachPacket<T>(inner.cols,
                             [=]<typename P>(P, Index i) { simd::store(out + i, simd::load<P>(in + i) * factor); });
    }
  }
}

void rotate(double* x, double* y, double c, double s, Index size) {
  simd::forEachPacket<double>(size, [=]<typename P>(P, Index i) {
    const P first = simd::load<P>(x + i);
    const P second = simd::load<P>(y + i);
    simd::store(x + i, simd::multiplyAdd(first, simd::broadcast<P>(c), second * -s));
    simd::store(y + i, simd::multiplyAdd(second, simd::broadcast<P>(c), first * s));
  });
}

template <typename T>
bool allFinite(const T* values, Index size) {
  // The sum of squares is finite for nearly all finite data, and is the quickest pass over it.
  return std::isfinite(dot(values, values, size)) ||
         std::all_of(values, values + size, [](T value) { return std::isfinite(value); });
}

template <typename T>
double squaredNorm(const T* values, Index size) {
  const double quick = dot(values, values, size);
  if (std::is_same_v<T, double> || (quick > 1e-25 && quick < 1e35)) return quick;
  double total = 0;
  for (Index i = 0; i < size; ++i) total += static_cast<double>(values[i]) * values[i];
  return total;
}

template void addScaled(float*, const float*, float, const float*, Index);
template void addScaled(double*, const double*, double, const double*, Index);
template void outerProducts(const MatrixView<double>&, const MatrixView<const double>&,
                            const MatrixView<const double>&);
template void outerProducts(const MatrixView<float>&, const MatrixView<const float>&, const MatrixView<const float>&);
template void scale(float*, float, Index);
template void scale(double*, double, Index);
template void exponentiate(float*, Index);
template void exponentiate(double*, Index);
template float dot(const float*, const float*, Index);
template double dot(const double*, const double*, Index);
template bool allFinite(const float*, Index);
template bool allFinite(const double*, Index);
template double squaredNorm(const float*, Index);
template double squaredNorm(const double*, Index);

}  // namespace modenet
