#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "modenet/core/named_array.h"
#include "modenet/core/task.h"
#include "modenet/core/thread_pool.h"
#include "modenet/linalg/tensor.h"

namespace modenet {

// How far a sample's features lie from all that mixtures of the landmarks' can make: the variance of a Gaussian process
// there. It works on a sketch, the sum of the features' runs of one length. They have random signs, so that keeps
// distances, and it is small enough to save.
class Familiarity {
 public:
  static constexpr Index sketchSize = 512;
  // The least variance, against features whose mean square is 1.
  static constexpr float noise = 0.03F;

  explicit Familiarity(Index landmarks) : span_(landmarks * sketchSize), offsets_(landmarks) {}

  // The variance of each landmark without itself, and the median of each class's without that class.
  struct LeftOut {
    std::vector<double> alone;
    std::vector<double> apart;
  };
  // `features` has a row for each landmark, of whole sketches.
  Task learn(MatrixView<const float> features, std::span<const std::int32_t> labels, Index classes, LeftOut& leftOut,
             ThreadPool& pool);

  [[nodiscard]] float varianceOf(std::span<const float> features) const;

  void list(std::vector<NamedArray>& arrays);

 private:
  // The variance is ‖sketch‖² − ‖span·sketch + offsets‖², plus the intercept's and the noise.
  Buffer<float> span_;
  Buffer<float> offsets_;
};

}  // namespace modenet
