#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "modenet/core/thread_pool.h"
#include "modenet/network/fit_options.h"
#include "modenet/network/model.h"

namespace modenet {

// Sums over samples.
struct Totals {
  double samples = 0;
  double loss = 0;
  double correct = 0;
  double squaredError = 0;  // in the targets' own units, averaged over a sample's outputs
  Index outliers = 0;       // samples that were scored, but not learned from

  Totals& operator+=(const Totals& other);
  // What has been added since these totals were `earlier`.
  [[nodiscard]] Totals since(const Totals& earlier) const;
  [[nodiscard]] double meanLoss() const { return loss / samples; }
  // The accuracy of a classifier, and otherwise the RMS error.
  [[nodiscard]] double score(bool classifies) const {
    return classifies ? correct / samples : std::sqrt(squaredError / samples);
  }
};

// One thread's way from raw samples to outputs and losses, a block at a time.
class alignas(cacheLineBytes) Runner {
 public:
  Runner(const Model& model, Index capacity);

  [[nodiscard]] Pass<float>& pass() { return pass_; }
  // The block of scaled samples, and ∂loss/∂scores, [samples][outputs].
  [[nodiscard]] const float* input() const { return input_.data(); }
  [[nodiscard]] float* outputGradient() { return outputGradient_.data(); }

  // Scales some samples, as the network's first operation does. The block must fit the pass. Returns whether they
  // stayed finite, unless augmented.
  bool load(const Samples& samples, Selection block, const Objective& objective = {}, std::uint64_t seed = 0);

  // Takes the loaded samples through the network's body, and returns their scores.
  const float* forward(Index samples, DropoutDraw dropout = {}, ThreadPool* helpers = nullptr) {
    return pass_.forward(model_->architecture.body(), {samples, model_->weights.data(), dropout, helpers}, input());
  }

  // Takes scores through the network's last operation, to probabilities or raw outputs.
  void answer(const float* scores, Index samples, float* to) const;

  // Finds the loss of the loaded samples' scores, and writes its gradient.
  Totals score(const float* outputs, const Samples& samples, Selection block, const Objective& objective = {});

  // Of nearly equal blocks that fit the pass, and hold so many samples together.
  [[nodiscard]] Index blockSize(Index samples) const;

  // Calls use(block) on such blocks.
  template <typename Use>
  void forEachBlock(Selection selection, const Use& use) {
    const Index size = blockSize(selection.count);
    for (Index done = 0; done < selection.count; done += size)
      use(selection.part(done, std::min(size, selection.count - done)));
  }

 private:
  void loadWarped(const MatrixView<float>& to, Values raw, Extent extent, const Affine& map);

  const Model* model_;
  Pass<float> pass_;
  Buffer<float> input_;
  Buffer<float> outputGradient_;
  Buffer<float> warped_;
  // A channel with a large offset, before and after it is warped.
  Buffer<float> centred_;
  Buffer<double> restored_;
  std::vector<std::int32_t> labels_;
};

// A model's runners, one for each thread that has been needed so far.
class Runners {
 public:
  Runners(const Model& model, ThreadPool& pool) : model_(&model), pool_(&pool) {}

  [[nodiscard]] ThreadPool& pool() const { return *pool_; }

  // Makes sure of `count` runners that suit runs of up to `samples`.
  void reserve(Index count, Index samples);
  Runner& operator[](Index index) { return runners_[index]; }

  // Of a forward pass, in multiply-adds.
  [[nodiscard]] double costOf(Index samples) const;

  // The threads that a forward pass over so many samples can use.
  [[nodiscard]] Index sharesFor(Index samples) const;

  // Reserves a runner for each of those, and returns their number.
  Index reserveForward(Index samples);

 private:
  const Model* model_;
  ThreadPool* pool_;
  std::vector<Runner> runners_;
  Index capacity_ = 0;
};

}  // namespace modenet
