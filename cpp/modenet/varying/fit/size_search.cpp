#include "modenet/varying/fit/size_search.h"

#include <algorithm>
#include <array>

#include "modenet/varying/fit/site_fit.h"

namespace modenet {
namespace {

struct ModelSize {
  Index hidden;      // units of the local network
  Index numbers;     // in the whole model
  Index terms;       // or so many times the local network's weights, if that is more
  double neededFor;  // it is tried only if the held-out loss is still above this, since it costs the more time
};
constexpr std::array modelSizes{ModelSize{6, 160, 6, 0}, ModelSize{9, 320, 9, 1e-7}, ModelSize{12, 560, 12, 1e-6},
                                ModelSize{18, 1100, 16, 1e-4}};

// The paper's procedure has no search, and takes a size that serves most systems.
constexpr Index levelWithoutSearch = 2;

// A single parameter needs fewer terms than several: so many for each at first, and one more at each later size.
constexpr Index firstTermsPerAxis = 4;

// A model with more numbers than a third of the data's would begin to fit its noise.
constexpr Index valuesPerNumber = 3;

}  // namespace

NetworkSpec SizeSearch::localSpec() const {
  NetworkSpec spec = options_->local;
  if (options_->choosesHidden)
    spec.layers[0].shape = {modelSizes[options_->isJoint() ? level_ : levelWithoutSearch].hidden};
  return spec;
}

Index SizeSearch::budget(const Architecture& architecture, Index axes) const {
  const Index terms = std::min(modelSizes[level_].terms, (firstTermsPerAxis + level_) * axes);
  return std::max(modelSizes[level_].numbers, terms * architecture.parameterCount());
}

bool SizeSearch::grow(const Candidate& best, double rows, double negligibleLoss) {
  const bool isFree = options_->choosesHidden || !options_->reduction.given();
  if (!isFree || level_ + 1 == std::ssize(modelSizes)) return false;
  const Architecture& architecture = best.local->architecture;
  const Index grown = 2 * parameterCount(best.layers);
  const bool grows =
      best.validationLoss.value_or(0) > std::max(negligibleLoss, modelSizes[level_ + 1].neededFor) &&
      suitsLeastSquares(architecture, grown) &&
      static_cast<double>(valuesPerNumber * grown) <= rows * static_cast<double>(architecture.output().size());
  if (grows) ++level_;
  return grows;
}

}  // namespace modenet
