#pragma once

#include <vector>

#include "modenet/core/random.h"
#include "modenet/core/slide.h"
#include "modenet/ops/pass.h"

namespace modenet {

// Fixed features of a scaled sample: lists of operations side by side, whose weights are drawn and never trained. A few
// examples cannot teach a filter, but among thousands of features some tell any two classes apart.
struct FeatureBank {
  struct Branch {
    Index first;  // of the input's values that it reads
    Extent input;
    std::vector<Operation> operations;

    [[nodiscard]] Extent output() const { return operations.empty() ? input : outputOf(operations.back()); }
  };

  // The features of some branches, which see the sample in one way, and are weighed together.
  struct View {
    Span features;
    // Whether each is brought to about the same variance. Otherwise they keep their proportions.
    bool evens = false;
    // The share of their mean square that is added to their variance, so that what hardly varies is not magnified.
    double dampening = 1e-4;
  };

  struct Block {
    Index offset;
    Index size;
    bool isLevel;  // thresholds or biases, which come from the examples and not from the seed
  };

  std::vector<Branch> branches;
  std::vector<View> views;
  // Each is a share for every view. The first is the usual one.
  std::vector<std::vector<double>> blends;
  std::vector<Block> blocks;
  Buffer<float> weights;
  Footprint footprint;

  [[nodiscard]] Index size() const { return views.back().features.end; }
  // Of one sample, roughly.
  [[nodiscard]] double multiplyAdds() const;

  void compute(float* features, const float* input, Pass<float>& pass) const;

  // Sets a branch's levels where it responds to these inputs, one in each row.
  void setLevels(const Branch& branch, const MatrixView<const float>& inputs, Pass<float>& pass, Random random);
};

}  // namespace modenet
