#pragma once

#include <array>
#include <vector>

#include "modenet/core/buffer.h"
#include "modenet/ops/operation.h"

namespace modenet {

// The memory that a Pass needs for one sample.
struct Footprint {
  Index operations = 0;
  Index kept = 0;    // the values of all the results of a forward pass together
  Index widest = 0;  // the values of the largest operand

  // Grows to suit this list too.
  void cover(Operations list);
};

// One operation's forward pass, into the caller's own storage.
const float* applyOperation(const Operation& operation, Context<float>& context, const float* x, float* y);

// Takes a block of samples through a list of operations: forward, backward, and along a tangent. It owns the values in
// between, so each thread needs its own, and it allocates only when it is made.
//
// The derivatives are those of the last forward pass, whose list, weights and input must still be as they were.
// A result of `forward` lasts until the next forward pass, and any other until the next call.
template <typename T>
class alignas(cacheLineBytes) Pass {
 public:
  // It runs any list that the footprint covers, on up to `capacity` samples.
  Pass(const Footprint& footprint, Index capacity);

  [[nodiscard]] Index capacity() const { return capacity_; }

  const T* forward(Operations list, const Context<T>& context, const T* x);

  // Leaves out the last operation's result. That is enough to differentiate a list whose last operation releases its
  // result.
  void forwardToLast(Operations list, const Context<T>& context, const T* x);

  // What operation `index` of the list gave.
  [[nodiscard]] const T* resultOf(Index index) const { return values_[index + 1]; }

  // From ∂loss/∂output, writes ∂loss/∂weights for the weights of `group`.
  void backward(const T* dy, const WeightGradient<T>& gradient, WeightGroup group = WeightGroup::All);

  // The same, and returns ∂loss/∂input.
  const T* backwardToInput(const T* dy, const WeightGradient<T>& gradient = {});

  // How the output changes, to first order, when the input moves by `dx` and the weights of `group` by `direction`.
  // Null stands for zero, in the result too.
  const T* tangent(const T* dx, const T* direction, WeightGroup group = WeightGroup::All);

 private:
  void run(Operations list, Index count, const Context<T>& context, const T* x);
  const T* propagate(const T* dy, const WeightGradient<T>& gradient, WeightGroup group, bool toInput);
  T* scratchFor(const T* operand, bool worksInPlace);

  Index capacity_;
  Operations list_;
  Context<T> context_;
  std::vector<const T*> values_;  // the input, and each operation's result
  Buffer<T> tape_;                // holds those results, one after another
  // For derivatives: an operand, a result, and what a residual connection carries.
  std::array<Buffer<T>, 3> scratch_;
};

}  // namespace modenet
