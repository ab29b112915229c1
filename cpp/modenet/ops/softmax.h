#pragma once

#include <algorithm>

#include "modenet/kernels/elementwise.h"
#include "modenet/ops/context.h"

namespace modenet {

template <typename T>
T largestScore(const T* scores, Index classes) {
  T result = scores[0];
  for (Index k = 1; k < classes; ++k) result = result < scores[k] ? scores[k] : result;
  return result;
}

// Writes exp(score − the sample's largest score), and calls then(sample, its row of `to`, the row's total).
template <typename T, typename Then>
void exponentiateShifted(T* to, const MatrixView<const T>& scores, const Then& then) {
  // Smaller probabilities would turn into subnormal gradients, which are slow.
  constexpr T lowestLogit = -40;
  const Index classes = scores.cols;
  for (Index s = 0; s < scores.rows; ++s) {
    const T* score = &scores(s, 0);
    const T top = largestScore(score, classes);
    for (Index k = 0; k < classes; ++k) to[s * classes + k] = std::max(score[k] - top, T{lowestLogit});
  }
  exponentiate(to, scores.rows * classes);
  for (Index s = 0; s < scores.rows; ++s) {
    T* row = to + s * classes;
    T total = 0;
    for (Index k = 0; k < classes; ++k) total += row[k];
    then(s, row, total);
  }
}

// From a classifier's flat scores to probabilities.
struct Softmax : OperationDefaults {
  Index classes;

  [[nodiscard]] Extent input() const { return {1, 1, classes}; }
  [[nodiscard]] Extent output() const { return input(); }

  template <typename T>
  const T* forward(Context<T>& context, const T* x, T* y) const {
    exponentiateShifted<T>(y, {x, context.samples, classes},
                           [&](Index, T* row, T total) { scale(row, 1 / total, classes); });
    return y;
  }

  template <typename T>
  const T* adjoint(Context<T>& context, const Adjoint<T>& at) const {
    return applyJacobian(context.samples, at.y, at.dy, at.dx);
  }

  template <typename T>
  const T* tangent(Context<T>& context, const Tangent<T>& at) const {
    return applyJacobian(context.samples, at.y, at.dx, at.dy);
  }

  // The Jacobian, diag(y) − y·yᵀ, is symmetric.
  template <typename T>
  const T* applyJacobian(Index samples, const T* y, const T* from, T* to) const {
    for (Index first = 0; first < samples * classes; first += classes) {
      const T mean = dot(y + first, from + first, classes);
      for (Index i = first; i < first + classes; ++i) to[i] = y[i] * (from[i] - mean);
    }
    return to;
  }
};

}  // namespace modenet
