#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "modenet/core/thread_pool.h"
#include "modenet/network/fit_options.h"
#include "modenet/network/model.h"
#include "modenet/network/pass.h"

namespace modenet {

// Sums over samples.
struct Totals {
  double samples = 0;
  double loss = 0;
  double correct = 0;
  double squaredError = 0;  // in the targets' own units, averaged over a sample's outputs
  Index outliers = 0;       // samples that were scored, but not learned from

  Totals& operator+=(const Totals& other);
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

  // Scales the inputs into the pass. The block must fit it. Returns whether they stayed finite, unless augmented.
  bool load(const Samples& samples, Selection block, const Objective& objective = {}, std::uint64_t seed = 0);

  // Scores the outputs of a forward pass over that block, and leaves the loss's gradient in the pass.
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
  void loadWarped(const MatrixView<float>& to, Values raw, const Affine& map);

  const Model* model_;
  Pass<float> pass_;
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

// A sample's forward pass in multiply-adds, with an allowance for the work between the products.
double forwardCost(const Architecture& architecture);

}  // namespace modenet
