#include "modenet/varying/fit/starting_weights.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/random.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/network/initial_weights.h"

namespace modenet {
namespace {

// Evenly spread values of unit variance lie within ±1.7.
constexpr double reach = 1.7;

// The length of a unit's weights. It bends gently across several inputs; along a single one it need only cover its own
// stretch.
constexpr double steepnessAcrossInputs = 0.7;
constexpr double steepnessAlongOneInput = 2.5;

void widen(const Architecture& narrow, const double* from, const Architecture& wide, double* to) {
  for (std::size_t i = 0; i < narrow.blocks().size(); ++i) {
    const WeightBlock& old = narrow.blocks()[i];
    const WeightBlock& grown = wide.blocks()[i];
    if (wide.isHead(grown.layer)) std::fill_n(to + grown.offset, grown.size, 0.0);
    const Index width = old.shape.back();
    for (Index row = 0; row < old.size / width; ++row)
      std::copy_n(from + old.offset + row * width, width, to + grown.offset + row * grown.shape.back());
  }
}

}  // namespace

std::vector<double> randomWeights(const Architecture& architecture, std::uint64_t seed, Index firstUnit) {
  const Buffer<float> initial = initialWeights(architecture, seed);
  std::vector<double> weights(initial.begin(), initial.end());
  Random random(seed, 1);
  for (const Layer& layer : architecture.layers()) {
    const bool bends = layer.spec.activation == Activation::Tanh || layer.spec.activation == Activation::Sigmoid;
    if (!bends || !layer.spec.bias || layer.spec.kind() != LayerKind::Dense) continue;
    const Index inputs = layer.input.size();
    const double steepness = inputs == 1 ? steepnessAlongOneInput : steepnessAcrossInputs;
    for (Index unit = firstUnit; unit < layer.output.size(); ++unit) {
      double* row = &weights[layer.offset + unit * inputs];
      scale(row, steepness / std::sqrt(squaredNorm(row, inputs)), inputs);
      const double place = (static_cast<double>(unit - firstUnit) + random.uniform()) /
                           static_cast<double>(layer.output.size() - firstUnit);
      weights[layer.biasOffset + unit] = std::copysign(steepness, row[0]) * reach * (2 * place - 1);
    }
  }
  return weights;
}

Tensor independentStarts(const Architecture& architecture, Index nodes, std::uint64_t seed) {
  Tensor starts({nodes, architecture.parameterCount()}, "The local networks");
  for (Index node = 0; node < nodes; ++node)
    std::ranges::copy(randomWeights(architecture, Random(seed, node).bits()), starts.row(node));
  return starts;
}

Tensor equalStarts(const std::vector<double>& weights, Index nodes) {
  Tensor starts({nodes, std::ssize(weights)}, "The local networks");
  for (Index node = 0; node < nodes; ++node) std::ranges::copy(weights, starts.row(node));
  return starts;
}

Tensor widenedStarts(const Architecture& narrow, const Tensor& weights, const Architecture& wide, std::uint64_t seed) {
  Tensor starts = equalStarts(randomWeights(wide, seed, narrow.layers()[0].output.size()), weights.rows());
  for (Index node = 0; node < starts.rows(); ++node) widen(narrow, weights.row(node), wide, starts.row(node));
  return starts;
}

}  // namespace modenet
