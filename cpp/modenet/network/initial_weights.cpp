#include "modenet/network/initial_weights.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/random.h"
#include "modenet/kernels/copy.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {
namespace {

// Longer random vectors are close to orthogonal anyway, and this keeps the cost linear in the number of weights.
constexpr Index orthogonalRun = 128;

// Gram-Schmidt on Gaussian vectors along the matrix's longer side.
void fillOrthogonal(const MatrixView<float>& matrix, float gain, Random& random) {
  const bool wide = matrix.rows <= matrix.cols;
  const Index count = wide ? matrix.rows : matrix.cols;
  const Index length = wide ? matrix.cols : matrix.rows;
  Buffer<float> vectors(count * length);
  for (Index i = 0; i < count; ++i) {
    float* vector = &vectors[i * length];
    for (Index k = 0; k < length; ++k) vector[k] = static_cast<float>(random.normal());
    for (Index j = i / orthogonalRun * orthogonalRun; j < i; ++j) {
      const float* earlier = &vectors[j * length];
      addScaled(vector, vector, -dot(vector, earlier, length), earlier, length);
    }
    scale(vector, static_cast<float>(1 / std::sqrt(squaredNorm(vector, length))), length);
  }
  scale(vectors.data(), gain, count * length);
  const MatrixView<const float> result{vectors.data(), count, length};
  copyMatrix(matrix, wide ? result : result.transposed());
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
    const Index rows = block.shape[block.shape.size() - 2];
    const Index cols = block.shape.back();
    // Orthonormal columns spread the input's energy over more outputs than there are inputs.
    const Index fanOut = rows * cols / block.fanIn;
    double gain = std::sqrt(std::max(1.0, static_cast<double>(fanOut) / static_cast<double>(block.fanIn)));
    // A quiet head starts near the average target, and a quiet residual layer near the identity.
    if (architecture.isHead(block.layer)) gain *= layer.products.size() == 1 ? 0.3 : 0.6;
    if (layer.spec.residual) gain *= 0.7;
    for (Index offset = 0; offset < block.size; offset += rows * cols) {
      fillOrthogonal({&weights[block.offset + offset], rows, cols}, static_cast<float>(gain), random);
    }
  }
  return weights;
}

}  // namespace modenet
