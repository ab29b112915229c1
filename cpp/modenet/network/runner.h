#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "modenet/core/thread_pool.h"
#include "modenet/network/augmentation.h"
#include "modenet/network/model.h"
#include "modenet/network/pass.h"

namespace modenet {

// Sums over samples.
struct Totals {
  double samples = 0;
  double loss = 0;
  double correct = 0;
  double squaredError = 0;  // in the targets' own units, averaged over a sample's outputs

  Totals& operator+=(const Totals& other);
};

// What training does to samples and targets, beyond what evaluation does.
struct Objective {
  std::optional<Augmentation> augmentation;
  float dropout = 0;
  float labelSmoothing = 0;
  const float* classWeights = nullptr;
};

// One thread's way from raw samples to outputs and losses, a block at a time.
class alignas(cacheLineBytes) Runner {
 public:
  Runner(const Model& model, Index capacity);

  [[nodiscard]] Pass<float>& pass() { return pass_; }

  // Scales the inputs into the pass. The block must fit it.
  void load(const Samples& samples, Selection block, const Objective& objective = {}, std::uint64_t seed = 0);

  // Scores the outputs of a forward pass over that block, and leaves the loss's gradient in the pass.
  Totals score(const float* outputs, const Samples& samples, Selection block, const Objective& objective = {});

  // Calls use(block) on nearly equal blocks that fit the pass.
  template <typename Use>
  void forEachBlock(Selection selection, const Use& use) {
    // Whole groups of four samples fill the kernels' packets, whatever the number of columns.
    const Index capacity = pass_.capacity();
    const Index even = divideRoundingUp(selection.count, divideRoundingUp(selection.count, capacity));
    const Index size = std::min(capacity, divideRoundingUp(even, 4) * 4);
    for (Index done = 0; done < selection.count; done += size)
      use(selection.part(done, std::min(size, selection.count - done)));
  }

 private:
  const Model* model_;
  Pass<float> pass_;
  Buffer<float> warped_;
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

  // Calls use(runner, block, share) over a selection, which is split into one share for each useful thread.
  // Returns the number of shares.
  template <typename Use>
  Index forEachBlock(Selection selection, const Use& use) {
    const Index shares = sharesFor(selection.count);
    reserve(shares, divideRoundingUp(selection.count, shares));
    pool_->forEach(shares, [&](Index share, int) {
      Runner& runner = runners_[share];
      runner.forEachBlock(selection.share(share, shares), [&](Selection block) { use(runner, block, share); });
    });
    return shares;
  }

  // Of a forward pass over so many samples.
  [[nodiscard]] Index sharesFor(Index samples) const;

 private:
  const Model* model_;
  ThreadPool* pool_;
  std::vector<Runner> runners_;
  Index capacity_ = 0;
};

// A sample's forward pass in multiply-adds, with an allowance for the work between the products.
double forwardCost(const Architecture& architecture);

}  // namespace modenet
