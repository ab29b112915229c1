#pragma once

#include <cstdint>
#include <vector>

#include "modenet/core/buffer.h"
#include "modenet/core/thread_pool.h"
#include "modenet/kernels/product.h"
#include "modenet/network/architecture.h"

namespace modenet {

struct Dropout {
  float rate = 0;
  std::uint64_t seed = 0;
};

// Takes a block of samples through a network: forward, backward, and along a tangent. It owns the activations,
// so each thread needs its own, and allocates only when it is made. Weights belong to the caller.
template <typename T>
class Pass {
 public:
  // The architecture must outlive the pass.
  Pass(const Architecture& architecture, Index capacity);

  [[nodiscard]] Index capacity() const { return capacity_; }

  // Where the caller puts sample `index` of the next block of `samples`, as a [channels·rows, cols] matrix.
  MatrixView<T> input(Index index, Index samples);

  // Returns the outputs, [samples][outputs]. Dropout applies to every layer's output but the last.
  // Large products are shared among the `helpers`, if any.
  const T* forward(const T* weights, Index samples, Dropout dropout = {}, ThreadPool* helpers = nullptr);

  // Where the caller puts ∂loss/∂outputs, [samples][outputs], before each backward pass.
  T* outputGradient() { return outputGradient_.data(); }

  // Writes ∂loss/∂weights of the last forward pass, summed over its samples, for the weights of `group`.
  void backward(const T* weights, T* gradient, Write write, WeightGroup group = WeightGroup::All);

  // The same for each sample apart: row s of `gradients` is that of sample s.
  void backwardEach(const T* weights, const MatrixView<T>& gradients);

  // How the last forward pass's outputs change, to first order, when the weights of `group` move by `direction`.
  const T* tangent(const T* weights, const T* direction, WeightGroup group);

  // A layer's output in the last forward pass, [channel][row][sample][col].
  [[nodiscard]] T* outputOf(Index layer) { return tapes_[layer].output; }

 private:
  // What a layer's forward pass leaves for the backward pass.
  struct Tape {
    const T* input = nullptr;
    Buffer<T> flattened;
    std::vector<Buffer<T>> products;  // the last becomes f(U) in place
    Buffer<T> combined;               // f(U) after dropout and the residual connection
    T* output = nullptr;

    [[nodiscard]] const T* inputOf(const Layer& layer, Index product) const;
  };

  template <typename WeightGradient, typename BiasGradient>
  void propagateBack(const T* weights, WeightGroup group, const WeightGradient& weightGradient,
                     const BiasGradient& slopeAndBias);
  const T* gatherOutputs(const T* block, T* to) const;
  void scatterOutputGradient(T* block) const;
  [[nodiscard]] Index cellOffset(Index output, Index sample) const;
  [[nodiscard]] bool dropsOut(Index layer) const { return dropout_.rate > 0 && layer + 1 < std::ssize(tapes_); }
  [[nodiscard]] BlockShape blockOf(Extent extent) const { return {extent.lines(), samples_, extent.cols}; }
  // A scratch buffer other than these.
  T* spare(const T* busy, const T* alsoBusy);

  const Architecture* architecture_;
  Index capacity_;
  Index samples_ = 0;
  Dropout dropout_;
  Buffer<T> input_;
  std::vector<Tape> tapes_;
  Buffer<T> outputs_;
  Buffer<T> outputGradient_;
  std::vector<Buffer<T>> scratch_;
};

// How many samples to take at once: enough to fill the kernels' tiles, few enough to stay in cache.
Index blockCapacity(const Architecture& architecture);

}  // namespace modenet
