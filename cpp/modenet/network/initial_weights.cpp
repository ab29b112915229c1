#include "modenet/network/initial_weights.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/random.h"
#include "modenet/linalg/dense.h"

namespace modenet {
namespace {

// Longer random vectors are close to orthogonal anyway, and this keeps the cost linear in the number of weights.
constexpr Index orthogonalRun = 128;

// A quiet head starts near the average target. A bilinear one has two matrices to share the factor between.
constexpr double denseHeadGain = 0.3;
constexpr double bilinearHeadGain = 0.6;

// Gaussian vectors along the matrix's longer side, made orthonormal.
void fillOrthogonal(const MatrixView<float>& matrix, double gain, Random& random) {
  const MatrixView<float> wide = matrix.rows <= matrix.cols ? matrix : matrix.transposed();
  for (Index first = 0; first < wide.rows; first += orthogonalRun) {
    Tensor vectors({std::min(orthogonalRun, wide.rows - first), wide.cols});
    for (double& value : vectors.values()) value = random.normal();
    orthonormalizeRows(vectors);
    for (Index i = 0; i < vectors.rows(); ++i) {
      const double* vector = vectors.row(i);
      for (Index k = 0; k < wide.cols; ++k) wide(first + i, k) = static_cast<float>(gain * vector[k]);
    }
  }
}

}  // namespace

Buffer<float> initialWeights(const Architecture& architecture, std::uint64_t seed) {
  Buffer<float> weights(architecture.parameterCount());
  Random random(seed);
  for (const WeightBlock& block : architecture.blocks()) {
    const Layer& layer = architecture.layers()[block.layer];
    if (block.role == WeightRole::Bias) {
      // A rectified output that starts below zero for every sample would never get a gradient.
      if (architecture.isHead(block.layer) && layer.spec.activation == Activation::Relu)
        std::fill_n(&weights[block.offset], block.size, 1.0F);
      continue;
    }
    const bool isWindow = block.role == WeightRole::Window;
    const Index rows = block.shape[isWindow ? 0 : block.shape.size() - 2];
    const Index cols = isWindow ? block.fanIn : block.shape.back();
    // Orthonormal columns spread the input's energy over more outputs than there are inputs.
    const Index fanOut = rows * cols / block.fanIn;
    double gain = std::sqrt(std::max(1.0, static_cast<double>(fanOut) / static_cast<double>(block.fanIn)));
    if (architecture.isHead(block.layer))
      gain *= layer.spec.kind() == LayerKind::Dense ? denseHeadGain : bilinearHeadGain;
    if (layer.spec.residual) gain *= residualGain;
    for (Index offset = 0; offset < block.size; offset += rows * cols) {
      fillOrthogonal({&weights[block.offset + offset], rows, cols}, gain, random);
    }
  }
  return weights;
}

}  // namespace modenet
