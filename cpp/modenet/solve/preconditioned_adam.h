#pragma once

#include <span>
#include <vector>

#include "modenet/solve/eigenbasis.h"
#include "modenet/solve/gradient_descent.h"

namespace modenet {

// AdamW in the eigenbases of the Gram matrices of each array's gradient, G·Gᵀ and Gᵀ·G for a matrix (SOAP: Vyas et al.,
// 2024). Plain Adam gives each weight a rate of its own, and so cannot see that they are correlated.
class PreconditionedAdam {
 public:
  using Descent = GradientDescent<float>;

  // A longer axis keeps its plain coordinates, since a basis costs by the cube of its length.
  static constexpr Index longestAxis = 80;

  struct Array {
    Descent::Group group;
    Shape axes;  // their product is the group's size; with none, it takes plain steps
  };

  // The arrays must not overlap.
  explicit PreconditionedAdam(std::span<const Array> arrays);

  // What a step takes beyond one of Adam, in multiply-adds.
  [[nodiscard]] static double costOf(std::span<const Array> arrays);

  // Moves the weights, and clears the gradient. Returns whether they are all still finite. Allocates nothing.
  [[nodiscard]] bool step(float* weights, GradientSum<float>& gradient, const Descent::Step& step, ThreadPool& pool);

 private:
  struct State {
    Descent::Group group;
    std::vector<Eigenbasis> bases;
    Buffer<float> mean;  // in those bases
    Buffer<float> variance;
    Buffer<float> scratch;
  };

  bool update(State& state, float* weights, float* gradient, const Descent::Step& step, bool turns) const;

  std::vector<State> states_;
  double cost_;
  Index steps_ = 0;
  Index nextTurn_ = 1;
};

}  // namespace modenet
