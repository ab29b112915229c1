#pragma once

#include <array>
#include <cmath>
#include <span>

#include "modenet/network/outlier_gate.h"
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
    // The weights of a group move no further than this.
    double longestMove = HUGE_VAL;
  };

  explicit OnlineRule(const Architecture& architecture);

  // Learns from the sample that is loaded in `pass`. score(outputs) leaves the loss's gradient in the pass.
  // Returns that gradient's length before learning, or NaN in place of taking a step that would not be finite.
  template <typename Score>
  double learn(Pass<float>& pass, float* weights, const Step& step, const Score& score) {
    score(forward(pass, weights, step.dropout));
    const double error = errorIn(pass);
    if (!std::isfinite(error)) return NAN;
    // The gradient of the cross-entropy is bounded, and the exact line search is for clean data.
    const bool gates = !architecture_->spec().classifies && (step.smoothing > 0 || step.fixed);
    const double limit = gates ? gate_.admit(error) : HUGE_VAL;
    if (!descend(pass, weights, WeightGroup::Left, step, error, limit)) return NAN;
    if (!hasRight_) return error;
    score(isLinear_ ? outputs_.data() : pass.forward(weights, 1, step.dropout));
    return descend(pass, weights, WeightGroup::Right, step, errorIn(pass), limit) ? error : NAN;
  }

  // The outputs for the sample in `pass`, rounded just as `learn` sees them.
  const float* forward(Pass<float>& pass, const float* weights, const Dropout& dropout = {});

  // r of A and of B.
  [[nodiscard]] std::span<double, 2> memory() { return memory_; }
  [[nodiscard]] OutlierGate& gate() { return gate_; }

 private:
  double errorIn(Pass<float>& pass) const;
  bool descend(Pass<float>& pass, float* weights, WeightGroup group, const Step& step, double error, double limit);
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
  OutlierGate gate_;
};

}  // namespace modenet
