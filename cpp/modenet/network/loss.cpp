#include "modenet/network/loss.h"

#include <algorithm>
#include <cmath>

#include "modenet/kernels/elementwise.h"
#include "modenet/ops/softmax.h"

namespace modenet {

template <typename T>
double crossEntropy(const MatrixView<const T>& scores, const ClassTargets& targets, T* gradient) {
  const Index classes = scores.cols;
  const auto smoothing = static_cast<T>(targets.smoothing);
  const T even = smoothing / static_cast<T>(classes);
  const auto spread = [&](Index k) {
    return targets.classShares != nullptr ? smoothing * targets.classShares[k] : even;
  };
  const T kept = 1 - smoothing;
  double loss = 0;
  exponentiateShifted(gradient, scores, [&](Index s, T* row, T total) {
    const T* score = &scores(s, 0);
    const std::int32_t label = targets.labels[s];
    const T weight = targets.classWeights != nullptr ? targets.classWeights[label] : 1;
    T expectedScore = kept * score[label];
    for (Index k = 0; smoothing > 0 && k < classes; ++k) expectedScore += spread(k) * score[k];
    loss += weight * (std::log(total) + (largestScore(score, classes) - expectedScore));
    const T factor = weight / total;
    for (Index k = 0; k < classes; ++k) row[k] = row[k] * factor - weight * spread(k);
    row[label] -= weight * kept;
  });
  return loss;
}

template <typename T>
double squaredError(const MatrixView<const T>& outputs, T* gradient) {
  const Index size = outputs.rows * outputs.cols;
  addScaled<T>(gradient, outputs.data, -1, gradient, size);
  const double loss = squaredNorm(gradient, size) / static_cast<double>(outputs.cols);
  scale(gradient, 2 / static_cast<T>(outputs.cols), size);
  return loss;
}

template double crossEntropy(const MatrixView<const float>&, const ClassTargets&, float*);
template double crossEntropy(const MatrixView<const double>&, const ClassTargets&, double*);
template double squaredError(const MatrixView<const float>&, float*);
template double squaredError(const MatrixView<const double>&, double*);

}  // namespace modenet
