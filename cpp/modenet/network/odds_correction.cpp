#include "modenet/network/odds_correction.h"

#include <algorithm>

namespace modenet {
namespace {

// A class is rare below this part of an even share.
constexpr float rareShare = 0.1F;

// In the logarithm of the odds. A Newton step cannot be trusted further.
constexpr double longestStep = 1;

}  // namespace

OddsCorrection::OddsCorrection(const Model& model, const Objective& objective) : objective_(&objective) {
  const NetworkSpec& spec = model.architecture.spec();
  if (spec.head == Head::Cells || !spec.headBias || spec.headActivation != Activation::Identity) return;
  const std::vector<float>& shares = objective.classShares;
  for (Index k = 0; k < std::ssize(shares); ++k) {
    if (shares[k] > 0 && shares[k] * static_cast<float>(shares.size()) < rareShare) rare_.push_back({k});
  }
  probabilities_.resize(shares.size());
}

void OddsCorrection::add(Runner& runner, const Samples& samples, Selection selection) {
  const Index classes = std::ssize(probabilities_);
  runner.forEachBlock(selection, [&](Selection block) {
    runner.load(samples, block);
    const float* scores = runner.forward(block.count);
    for (Index i = 0; i < block.count; ++i) {
      runner.answer(scores + i * classes, 1, probabilities_.data());
      const auto label = static_cast<Index>(samples.targets[block[i]]);
      const double weight = objective_->classWeights.empty() ? 1 : objective_->classWeights[label];
      for (RareClass& rare : rare_) {
        const double probability = probabilities_[rare.index];
        rare.slope += weight * (probability - (label == rare.index ? 1 : 0));
        rare.curvature += weight * probability * (1 - probability);
      }
    }
  });
}

void OddsCorrection::apply(Model& model) const {
  for (const RareClass& rare : rare_) {
    if (!(rare.curvature > 0)) continue;
    model.weights[model.architecture.layers().back().biasOffset + rare.index] -=
        static_cast<float>(std::clamp(rare.slope / rare.curvature, -longestStep, longestStep));
  }
}

}  // namespace modenet
