#pragma once

#include <array>
#include <cmath>
#include <span>

#include "modenet/network/pass.h"

namespace modenet {

// Learning from one sample with no rate to tune (Pliss et al., eqs. 2, 3 and 5), for any depth.
// All the A matrices step along their gradient G by η = ‖G‖² / r, with r ← β·r + ‖J·G‖² and J·G the change that G
// makes in the output. Then the B matrices do, on the new error. For one linear layer and β = 0 this is eq. 3, an
// exact line search. The paper's smoothed form omits the numerator; without it β = 0 would not give eq. 3 back.
class OnlineRule {
 public:
  struct Step {
    double smoothing = 0;
    // The step is gain·η. For a loss of c/2·‖error‖², 1/c gives the optimal step.
    double gain = 1;
    // Eq. 2 instead: the step is `gain` itself.
    bool fixed = false;
    Dropout dropout = {};
  };

  explicit OnlineRule(const Architecture& architecture);

  // Learns from the sample that is loaded in `pass`. score(outputs) leaves the loss's gradient in the pass.
  // Returns that gradient's length before learning.
  // Throws a DivergenceError in place of a step that would not be finite.
  template <typename Score>
  double learn(Pass<float>& pass, float* weights, const Step& step, const Score& score) {
    score(forward(pass, weights, step.dropout));
    const double error = descend(pass, weights, WeightGroup::Left, step);
    if (!hasRight_) return error;
    score(isLinear_ ? outputs_.data() : pass.forward(weights, 1, step.dropout));
    descend(pass, weights, WeightGroup::Right, step);
    return error;
  }

  // The outputs for the sample in `pass`, rounded just as `learn` sees them.
  const float* forward(Pass<float>& pass, const float* weights, const Dropout& dropout = {});

  // r of A and of B.
  [[nodiscard]] std::span<double, 2> memory() { return memory_; }

 private:
  double descend(Pass<float>& pass, float* weights, WeightGroup group, const Step& step);
  void differentiate(Pass<float>& pass, const float* weights, WeightGroup group);
  const float* respond(Pass<float>& pass, const float* weights, WeightGroup group);

  const Architecture* architecture_;
  bool hasRight_;
  Buffer<float> gradient_;
  // For A·X·B alone, keeping the other factor Z (X·B for A, and A·X for B) takes seven products where passes take ten.
  bool isLinear_;
  Buffer<float> other_;
  Buffer<float> outputs_;
  Buffer<float> response_;
  std::array<double, 2> memory_{};
};

}  // namespace modenet
