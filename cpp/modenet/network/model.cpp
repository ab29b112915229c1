#include "modenet/network/model.h"

#include <algorithm>
#include <utility>

#include "modenet/network/initial_weights.h"

namespace modenet {
namespace {

constexpr double samplesToSettle = 256;

// Enough values to estimate from, and few enough to take about two milliseconds.
constexpr Index valuesToObserve = 1'500'000;
constexpr Index fewestToObserve = 32;

Scaling::Of inputKind(const NetworkSpec& spec) {
  const bool unbiased = spec.classifies && !spec.layers.empty() && std::ranges::none_of(spec.layers, &LayerSpec::bias);
  return unbiased ? Scaling::Of::UnbiasedInputs : Scaling::Of::Inputs;
}

}  // namespace

Model::Model(NetworkSpec spec, std::optional<std::uint64_t> seed)
    : architecture(std::move(spec)),
      weights(seed ? initialWeights(architecture, *seed) : Buffer<float>(architecture.parameterCount())),
      inputScaling(architecture.input(), inputKind(architecture.spec())),
      targetScaling(architecture.output(), Scaling::Of::Targets) {
  if (architecture.spec().classifies) targetScaling.settle();
}

void Model::adoptScaling(const Model& other) {
  inputScaling = other.inputScaling;
  targetScaling = other.targetScaling;
  inputScaling.settle();
  targetScaling.settle();
}

void Model::learnScaling(const Samples& samples, Selection selection, bool streaming) {
  const auto learn = [&](Scaling& scaling, const Samples& source, Index size) {
    if (scaling.settled()) return;
    const Index count = std::min(selection.count, std::max(valuesToObserve / size, fewestToObserve));
    // One sample from each share, at a varying place in it, so that periodic data is not sampled at one phase.
    for (Index i = 0; i < count; ++i) {
      const Selection share = selection.share(i, count);
      source.withInput(share[i * 7 / 3 % share.count], size, [&](const auto* sample) { scaling.observe(sample); });
    }
    const bool seenEnough = !streaming || scaling.observed() >= samplesToSettle || count < selection.count;
    if (scaling.update() && seenEnough) scaling.settle();
  };
  learn(inputScaling, samples, architecture.input().size());
  learn(targetScaling, {.count = samples.count, .floats = samples.targets}, architecture.output().size());
}

}  // namespace modenet
