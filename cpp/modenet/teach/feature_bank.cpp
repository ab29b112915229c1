#include "modenet/teach/feature_bank.h"

#include <algorithm>
#include <cmath>

namespace modenet {
namespace {

// Each threshold is a filter's response at a random place, and so a random quantile of its responses.
void drawThresholds(float* thresholds, const float* responses, Extent extent, Random& random) {
  // A flat stretch gives one response all along. A threshold just above that is safe from rounding.
  constexpr double relativeMargin = 1e-3;
  constexpr double leastMargin = 1e-5;
  const double margin = leastMargin + relativeMargin * std::sqrt(squaredNorm(responses, extent.size()) /
                                                                 static_cast<double>(extent.size()));
  for (Index line = 0; line < extent.lines(); ++line)
    thresholds[line * thresholdsInRow] =
        static_cast<float>(responses[line * extent.cols + random.below(extent.cols)] + margin);
}

}  // namespace

double FeatureBank::multiplyAdds() const {
  // Most values come of a window of a few dozen taps.
  constexpr double costOfResult = 16;
  auto cost = static_cast<double>(weights.size());
  for (const Branch& branch : branches) {
    for (const Operation& operation : branch.operations)
      cost += costOfResult * static_cast<double>(inputOf(operation).size());
  }
  return cost;
}

void FeatureBank::compute(float* features, const float* input, Pass<float>& pass) const {
  for (const Branch& branch : branches)
    features = std::copy_n(pass.forward(branch.operations, {1, weights.data()}, input + branch.first),
                           branch.output().size(), features);
}

void FeatureBank::setLevels(const Branch& branch, const MatrixView<const float>& inputs, Pass<float>& pass,
                            Random random) {
  if (branch.operations.empty()) return;
  const Operations before = Operations(branch.operations).first(branch.operations.size() - 1);
  const auto responsesTo = [&](Index row) {
    return pass.forward(before, {1, weights.data()}, &inputs(row, branch.first));
  };
  if (const auto* shares = std::get_if<ShareAbove>(&branch.operations.back())) {
    for (Index k = 0; k < thresholdsInRow; ++k)
      drawThresholds(&weights[shares->offset + k], responsesTo(random.below(inputs.rows)), shares->extent, random);
  }
  const auto* rectifier = std::get_if<BiasActivation>(&branch.operations.back());
  if (rectifier == nullptr || !rectifier->biasOffset) return;
  // Each unit bends somewhere among the examples.
  constexpr Index examplesToSee = 32;
  const Index count = std::min(inputs.rows, examplesToSee);
  const Index units = rectifier->extent.size();
  float* biases = &weights[*rectifier->biasOffset];
  double squares = 0;
  for (Index row = 0; row < count; ++row) {
    const float* responses = responsesTo(row);
    addScaled(biases, biases, -1 / static_cast<float>(count), responses, units);
    squares += squaredNorm(responses, units) / static_cast<double>(count);
  }
  const double spread = std::sqrt(std::max(squares - squaredNorm(biases, units), 0.0) / static_cast<double>(units));
  for (Index unit = 0; unit < units; ++unit) biases[unit] += static_cast<float>(random.uniform(-spread, spread));
}

}  // namespace modenet
