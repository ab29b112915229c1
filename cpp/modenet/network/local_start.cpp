#include "modenet/network/local_start.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "modenet/kernels/elementwise.h"
#include "modenet/network/initial_weights.h"

namespace modenet {
namespace {

// Neighbouring pixels have about 0.8, and unrelated sensors or shuffled columns about 0.
constexpr double leastCorrelation = 0.4;
// Along a shorter axis, a wavelet would span everything anyway.
constexpr Index shortestAxis = 8;

// The Gaussian's deviation in places, and the wave's radians in one of those. Both learned best on images.
constexpr double waveletWidth = 1.3;
constexpr double highestFrequency = 3;

struct Neighbours {
  bool inRows;
  bool inCols;
};

Neighbours correlatedNeighbours(Extent extent, Runner& runner, const Samples& samples, Selection probe) {
  double squares = 0;
  double down = 0;
  double across = 0;
  for (Index k = 0; k < probe.count; ++k) {
    runner.load(samples, probe.part(k, 1));
    const float* x = runner.input();
    squares += dot(x, x, extent.size());
    down += dot(x, x + extent.cols, extent.size() - extent.cols);
    across += dot(x, x + 1, extent.size() - 1);
  }
  return {extent.rows >= shortestAxis && down > leastCorrelation * squares,
          extent.cols >= shortestAxis && across > leastCorrelation * squares};
}

// Each row becomes a Gaussian around its own place, times a wave of random frequency and phase.
void fillWavelets(const MatrixView<float>& matrix, double gain, Random& random) {
  const double spacing = static_cast<double>(matrix.cols) / static_cast<double>(matrix.rows);
  const double width = waveletWidth * std::max(1.0, spacing);
  // In widths. What lies beyond is left zero, and so is never subnormal.
  constexpr double reach = 4;
  for (Index i = 0; i < matrix.rows; ++i) {
    const double frequency = random.uniform(0, highestFrequency);
    const double phase = random.uniform(0, 2 * std::numbers::pi);
    double squares = 0;
    for (Index j = 0; j < matrix.cols; ++j) {
      const double t = (static_cast<double>(j) + 0.5 - (static_cast<double>(i) + 0.5) * spacing) / width;
      matrix(i, j) = std::abs(t) > reach ? 0
                                         : std::exp(static_cast<float>(-t * t / 2)) *
                                               std::cos(static_cast<float>(frequency * t + phase));
      squares += matrix(i, j) * matrix(i, j);
    }
    // Correlated values add up, so a wider wavelet is made quieter.
    const auto factor = static_cast<float>(gain / std::sqrt(squares * std::max(1.0, spacing)));
    for (Index j = 0; j < matrix.cols; ++j) matrix(i, j) *= factor;
  }
}

}  // namespace

bool startLocally(Model& model, Runner& runner, const Samples& samples, Selection probe, std::uint64_t seed) {
  const Architecture& architecture = model.architecture;
  const std::vector<LayerSpec>& layers = architecture.spec().layers;
  if (layers.empty() || layers[0].kind() != LayerKind::Bilinear || !architecture.spec().hasNonlinearLayer())
    return false;
  // Drawing the seed's weights again takes time, and a bias that has moved shows sooner that they have changed.
  if (layers[0].bias && model.weights[architecture.layers()[0].biasOffset] != 0) return false;
  const Neighbours neighbours = correlatedNeighbours(architecture.input(), runner, samples, probe);
  if ((!neighbours.inRows && !neighbours.inCols) || model.weights != initialWeights(architecture, seed)) return false;
  Random random(seed, 1);
  for (Index index = 0; index < std::ssize(layers) && layers[index].kind() == LayerKind::Bilinear; ++index) {
    for (const ModeProduct& product : architecture.productsOf(architecture.layers()[index])) {
      const bool isLocal =
          product.role == WeightRole::A ? neighbours.inRows : product.role == WeightRole::B && neighbours.inCols;
      for (Index k = 0; isLocal && k < product.channels; ++k)
        fillWavelets(product.weights(model.weights.data(), k), layers[index].residual ? residualGain : 1, random);
    }
  }
  return true;
}

}  // namespace modenet
