#pragma once

#include <cstdint>
#include <span>

#include "modenet/core/task.h"
#include "modenet/core/thread_pool.h"
#include "modenet/linalg/tensor.h"

// Ridge regression of one-hot classes. Its answer for an example that is left out has a closed form, and costs no
// further fit.
namespace modenet {

// Added to every product of two samples' features, whose mean square is 1. It stands for an intercept, and is large
// enough to leave that all but free.
inline constexpr double interceptVariance = 10;

struct RidgeFit {
  Tensor coefficients;  // [classes][landmarks]: a score is a row's product with the sample's kernel
  Tensor leftOut;       // [examples][classes]
};

// Replaces products of features by the Cholesky factor of their kernel, with `ridge` on its diagonal.
Task factorKernel(Tensor& products, double ridge, ThreadPool& pool);

// x ← L⁻¹·x for each row.
void whitenRows(const Tensor& factor, const MatrixView<double>& rows);

// Where all the examples are landmarks. `products` are those of their features; only the lower triangle is read.
Task fitExactly(RidgeFit& fit, Tensor products, double ridge, std::span<const std::int32_t> labels, Index classes,
                ThreadPool& pool);

// Within the span of some landmarks (Nyström's method), in a time that grows only as the examples do. `factor` is that
// of the landmarks' kernel, and each row of `rows` an example's kernel with them, whitened by it. They are overwritten.
Task fitInSpan(RidgeFit& fit, const Tensor& factor, Tensor& rows, double ridge, std::span<const std::int32_t> labels,
               Index classes, ThreadPool& pool);

}  // namespace modenet
