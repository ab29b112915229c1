#pragma once

#include <array>
#include <cmath>
#include <span>

#include "modenet/network/architecture.h"
#include "modenet/network/outlier_gate.h"

namespace modenet {

// Learning from one sample with no rate to tune (Pliss et al., eqs. 2, 3 and 5), for any depth.
// All the A matrices step along their gradient G by η = ‖G‖² / r, with r ← β·r + ‖J·G‖² and J·G the change that G
// makes in the output. Then the B matrices do, on the new error. For one linear layer and β = 0 this is eq. 3, an
// exact line search. The paper's smoothed form omits the numerator; without it β = 0 would not give eq. 3 back.
//
// For A·X·B alone, each half runs the products in the order that puts its own matrix last. That takes seven products
// for a sample, where one order would take ten.
class OnlineRule {
 public:
  struct Step {
    double smoothing = 0;
    // The step is gain·η. For a loss of c/2·‖error‖², 1/c gives the optimal step.
    double gain = 1;
    // Eq. 2 instead: the step is `gain` itself.
    bool fixed = false;
    DropoutDraw dropout = {};
    // The weights of a group move no further than this.
    double longestMove = HUGE_VAL;
  };

  explicit OnlineRule(const Architecture& architecture);

  // Learns from the scaled sample x. score(outputs) returns the loss's gradient, which this may overwrite.
  // Returns that gradient's length before learning, or NaN in place of taking a step that would not be finite.
  template <typename Score>
  double learn(Pass<float>& pass, const float* x, float* weights, const Step& step, const Score& score) {
    const Context<float> context{.weights = weights, .dropout = step.dropout};
    const float* outputs = pass.forward(operations(), context, x);
    const Residual first = residualOf(score(outputs));
    if (!std::isfinite(first.length)) return NAN;
    // The gradient of the cross-entropy is bounded, and the exact line search is for clean data.
    const bool gates = !architecture_->spec().classifies && (step.smoothing > 0 || step.fixed);
    const double limit = gates ? gate_.admit(first.length) : HUGE_VAL;
    const Move left = descend(pass, weights, WeightGroup::Left, step, first, limit);
    if (std::isnan(left.length)) return NAN;
    if (!hasRight_) return first.length;
    const Residual second = residualOf(score(outputsAfter(left, pass, context, x, outputs)));
    return std::isnan(descend(pass, weights, WeightGroup::Right, step, second, limit).length) ? NAN : first.length;
  }

  // The list that gives the outputs rounded just as `learn` sees them, so that its own answer teaches a model nothing.
  [[nodiscard]] Operations operations() const {
    return architecture_->isBilinearMap() ? architecture_->bodyEndingIn(WeightGroup::Left) : architecture_->body();
  }

  // r of A and of B.
  [[nodiscard]] std::span<double, 2> memory() { return memory_; }
  [[nodiscard]] OutlierGate& gate() { return gate_; }

 private:
  // The loss's gradient by the outputs.
  struct Residual {
    float* values;
    double length;
  };
  // The weights went by −length·G. A length of NaN says that the step was not finite, and was not taken.
  struct Move {
    double length = 0;
    const float* response = nullptr;  // J·G, where it was needed
  };

  [[nodiscard]] Residual residualOf(float* values) const;
  Move descend(Pass<float>& pass, float* weights, WeightGroup group, const Step& step, Residual residual, double limit);
  const float* outputsAfter(Move left, Pass<float>& pass, const Context<float>& context, const float* x,
                            const float* before);

  const Architecture* architecture_;
  bool hasRight_;
  Buffer<float> gradient_;
  Buffer<float> outputs_;  // of a bilinear map, once A has moved
  std::array<double, 2> memory_{};
  OutlierGate gate_;
};

}  // namespace modenet
