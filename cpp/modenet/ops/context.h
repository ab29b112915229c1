#pragma once

#include <cstdint>

#include "modenet/core/extent.h"
#include "modenet/kernels/product.h"
#include "modenet/ops/weights.h"

// What every operation is given. See operation.h for what it must do.
//
// Operations work on a block of samples, stored as [channel][row][sample][col]. Every axis is then a plain matrix
// product over all the samples at once. A block of flat samples, whose extent is 1 × 1 × n, is just [sample][n].
namespace modenet {

class Scaling;
class ThreadPool;

// One sample of a block, as a [channels·rows, cols] matrix.
template <typename T>
MatrixView<T> sampleIn(T* block, Extent extent, Index index, Index samples) {
  return {block + index * extent.cols, extent.lines(), extent.cols, samples * extent.cols};
}

// The same seed drops the same values. With a rate of zero, nothing is dropped.
struct DropoutDraw {
  float rate = 0;
  std::uint64_t seed = 0;
};

// An operation holds only its structure. The numbers that a model learns come from here.
template <typename T>
struct Context {
  Index samples = 1;
  const T* weights = nullptr;  // all the network's, in one buffer
  DropoutDraw dropout = {};
  ThreadPool* helpers = nullptr;  // if given, a forward pass shares its large products among them
  const Scaling* inputScaling = nullptr;
  const Scaling* targetScaling = nullptr;
  // The block that a residual connection carries past the present operation, if any.
  const T* skipped = nullptr;
};

// Where the derivatives by the weights go. They are laid out as the weights are.
template <typename T>
struct WeightGradient {
  T* values = nullptr;  // null if they are not wanted
  Write write = Write::Replace;
  // Zero asks for the sum over the samples. Otherwise each sample has a gradient of its own, this far after the last.
  Index sampleStride = 0;
};

// The operands of reverse-mode differentiation: from ∂loss/∂y to ∂loss/∂x and ∂loss/∂weights.
template <typename T>
struct Adjoint {
  const T* x;  // x and y are those of the forward pass
  const T* y;
  const T* dy;
  T* dx;
  bool needsDx;  // false lets an operation leave dx unwritten
  WeightGradient<T> gradient;
};

// The operands of forward-mode differentiation: from changes of x and of the weights to the change of y.
template <typename T>
struct Tangent {
  const T* x;
  const T* y;
  const T* dx;  // null stands for zero, and comes only with a direction
  T* dy;
  const T* direction;  // the change of the weights; null stands for zero
};

// The defaults of an operation, which it may hide with its own.
struct OperationDefaults {
  // True lets the result overwrite the operand, in all three passes.
  static constexpr bool worksInPlace = false;
  // True says that it always writes y, and that its derivatives never read y, so the next operation may overwrite it.
  static constexpr bool releasesResult = false;
  static constexpr WeightGroup weightGroup() { return WeightGroup::None; }
};

}  // namespace modenet
