#include "modenet/network/model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/network/initial_weights.h"

namespace modenet {
namespace {

Role roleOfInputs(const NetworkSpec& spec) {
  if (!spec.layers.empty() && spec.layers[0].window) return Role::SlidingInputs;
  const bool unbiased = spec.classifies && !spec.layers.empty() && std::ranges::none_of(spec.layers, &LayerSpec::bias);
  return unbiased ? Role::UnbiasedInputs : Role::Inputs;
}

}  // namespace

Model::Model(NetworkSpec spec, std::optional<std::uint64_t> seed)
    : architecture(std::move(spec)),
      weights(seed ? initialWeights(architecture, *seed) : Buffer<float>(architecture.parameterCount())),
      inputScaling(architecture.input(), roleOfInputs(architecture.spec())),
      targetScaling(architecture.output(), Role::Targets, architecture.spec().headActivation) {
  if (classifies()) targetScaling.fix();
}

double Model::lossOfGuess() const {
  return classifies() ? std::log(static_cast<float>(architecture.output().size())) : 1;
}

void Model::adoptScaling(const Model& other) {
  inputScaling = other.inputScaling;
  targetScaling = other.targetScaling;
  inputScaling.fix();
  targetScaling.fix();
}

}  // namespace modenet
