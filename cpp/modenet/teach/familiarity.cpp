#include "modenet/teach/familiarity.h"

#include <algorithm>
#include <array>

#include "modenet/core/quantiles.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/cholesky_blocks.h"
#include "modenet/linalg/gram.h"
#include "modenet/teach/ridge.h"

namespace modenet {
namespace {

using Sketch = std::array<float, Familiarity::sketchSize>;

Sketch sketchOf(std::span<const float> features) {
  Sketch sketch{};
  for (std::size_t first = 0; first < features.size(); first += sketch.size())
    addScaled(sketch.data(), sketch.data(), 1.0F, &features[first], Familiarity::sketchSize);
  return sketch;
}

// The covariance of some landmarks, given only the others, is the inverse of their block of the kernel's inverse.
double medianVarianceOf(const Shape& members, const Tensor& inverse, ThreadPool& pool) {
  const Index count = std::ssize(members);
  Tensor block({count, count});
  for (Index i = 0; i < count * count; ++i) block.data()[i] = inverse.row(members[i / count])[members[i % count]];
  if (!factorCholesky(block.matrix(), pool)) return 0;
  invertFromCholesky(block.matrix(), pool).finish();
  std::vector<double> variances(count);
  for (Index i = 0; i < count; ++i) variances[i] = block.row(i)[i];
  return Quantiles(std::move(variances)).at(0.5);
}

}  // namespace

Task Familiarity::learn(MatrixView<const float> features, std::span<const std::int32_t> labels, Index classes,
                        LeftOut& leftOut, ThreadPool& pool) {
  const Index count = features.rows;
  Tensor sketches({count, sketchSize});
  for (Index i = 0; i < count; ++i)
    std::ranges::copy(sketchOf({&features(i, 0), static_cast<std::size_t>(features.cols)}), sketches.row(i));
  Tensor kernel = Tensor::zeros({count, count});
  addGram(kernel.matrix(), sketches.matrix());
  co_await factorKernel(kernel, noise, pool);

  Tensor columns = sketches.transposed();
  whitenRows(kernel, columns.matrix());
  std::ranges::copy(columns.transposed().values(), span_.begin());
  std::vector<double> offsets(count, interceptVariance);
  solveLower(kernel.matrix(), offsets.data());
  std::ranges::copy(offsets, offsets_.begin());

  co_await invertFromCholesky(kernel.matrix(), pool);
  std::vector<Shape> members(classes);
  for (Index i = 0; i < count; ++i) {
    leftOut.alone.push_back(1 / kernel.row(i)[i]);
    members[labels[i]].push_back(i);
  }
  for (const Shape& own : members) {
    leftOut.apart.push_back(classes > 1 ? medianVarianceOf(own, kernel, pool) : 0);
    co_await nextStep;
  }
}

float Familiarity::varianceOf(std::span<const float> features) const {
  const Sketch sketch = sketchOf(features);
  double variance = squaredNorm(sketch.data(), sketchSize) + interceptVariance;
  for (Index i = 0; i < std::ssize(offsets_); ++i) {
    const double along = dot(&span_[i * sketchSize], sketch.data(), sketchSize) + offsets_[i];
    variance -= along * along;
  }
  return static_cast<float>(std::max(variance, 0.0)) + noise;
}

void Familiarity::list(std::vector<NamedArray>& arrays) {
  arrays.push_back({"familiarity.span", {std::ssize(offsets_), sketchSize}, span_.data()});
  arrays.push_back({"familiarity.offsets", {std::ssize(offsets_)}, offsets_.data()});
}

}  // namespace modenet
