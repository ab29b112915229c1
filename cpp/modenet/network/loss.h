#pragma once

#include <cstdint>

#include "modenet/core/matrix_view.h"

// Each loss takes outputs of [samples][size], returns the sum over the samples, and writes ∂sum/∂outputs.
namespace modenet {

struct ClassTargets {
  const std::int32_t* labels;
  const float* classWeights = nullptr;
  float smoothing = 0;  // the share of each target that is spread over all the classes
  // How it is spread; evenly if null. In proportion to the classes' frequencies, it leaves those as they are.
  const float* classShares = nullptr;
};

template <typename T>
double crossEntropy(const MatrixView<const T>& scores, const ClassTargets& targets, T* gradient);

// The mean squared difference of a sample's outputs. `gradient` holds the targets on entry.
template <typename T>
double squaredError(const MatrixView<const T>& outputs, T* gradient);

// The first of the largest.
template <typename T>
std::int32_t bestClass(const T* scores, Index classes) {
  Index best = 0;
  for (Index k = 1; k < classes; ++k) best = scores[k] > scores[best] ? k : best;
  return static_cast<std::int32_t>(best);
}

}  // namespace modenet
