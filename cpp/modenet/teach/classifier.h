#pragma once

#include <cstdint>
#include <vector>

#include "modenet/scaling/scaling.h"
#include "modenet/teach/familiarity.h"
#include "modenet/teach/feature_bank.h"
#include "modenet/teach/form.h"
#include "modenet/teach/judge.h"

namespace modenet {

// What `Teaching` makes of some examples: a bank of fixed features under a linear head, and a judge of its answers.
class Classifier {
 public:
  static constexpr Index mostClasses = 256;

  struct Layout {
    Form form;
    Index classes;
    Index landmarks;  // the examples that it measures familiarity by
    std::uint64_t seed;
  };

  // One thread's memory.
  struct Workspace {
    explicit Workspace(const Classifier& classifier);

    std::vector<double> shaped;
    Buffer<float> scaled;
    Buffer<float> input;
    Buffer<float> features;
    Pass<float> pass;
  };

  // It knows nothing until it is taught, or its arrays are written.
  explicit Classifier(const Layout& layout);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const FeatureBank& bank() const { return bank_; }

  // Writes the probability of each class. The result is above zero for a sample that is like nothing taught.
  float classify(const Sample& sample, float* probabilities);

  // All that the layout does not decide. Call `declare` after writing through them.
  std::vector<NamedArray> arrays();
  void declare() { scaling_.declare(Scaling::State::Learned); }
  // The bank's weights that come from the seed.
  std::vector<NamedArray> drawnArrays();

 private:
  friend class Teaching;

  [[nodiscard]] Index inputSize() const;
  // From a sample in its form, to the bank's input.
  void scaleInput(float* input, const double* shaped, const Sample& sample, Workspace& workspace) const;
  void standardizeFeatures(float* features) const;
  // Leaves them in the workspace, standardized.
  void findFeatures(const Sample& sample, Workspace& workspace) const;
  void listBank(std::vector<NamedArray>& arrays, bool levels);

  Layout layout_;
  Scaling scaling_;  // of one place
  FeatureBank bank_;
  // For each feature, and for zeros after them that fill the last sketch.
  Buffer<float> centres_;
  Buffer<float> gains_;
  Buffer<float> head_;  // [classes][features]
  Buffer<float> intercepts_;
  Familiarity familiarity_;
  Judge judge_;
  Workspace workspace_;
};

}  // namespace modenet
