#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "modenet/core/matrix_view.h"
#include "modenet/core/named_array.h"

namespace modenet {

// What the classifier made of examples that it had not seen.
struct Trials {
  MatrixView<const double> scores;    // [examples][classes]
  std::span<const double> variances;  // how unlike the others each was
  std::span<const std::int32_t> labels;
  std::vector<std::int32_t> scored;  // the examples whose class has another
};

// Turns a sample's scores and variance into probabilities, and says whether it is like nothing taught. Neither a low
// top score nor a high variance shows that on all data, so it goes by their standardized sum.
class Judge {
 public:
  explicit Judge(Index classes) : familiar_(classes) {}

  // `apart` is the variance that each class's examples would have if their class had not been taught. `isNoisy` says
  // that two samples of one class may lie far apart.
  void calibrate(const Trials& trials, std::span<const double> apart, bool isNoisy);

  // Replaces the scores by probabilities. The result is above zero for a sample to refuse.
  float weigh(float* scores, float variance) const;

  void list(std::vector<NamedArray>& arrays);

 private:
  void fitSharpness(const Trials& trials);
  void fitThreshold(const Trials& trials);

  // Scores are multiplied by sharpness/√(variance + usual variance) before the softmax.
  float sharpness_ = 1;
  float usualVariance_ = 1;
  // The factors on ln(variance) and on the top score, and a constant. A sum above zero is strange.
  std::array<float, 3> strangeness_{0, 0, 1};
  // For each class, a variance up to which no sample is refused.
  std::vector<float> familiar_;
};

}  // namespace modenet
