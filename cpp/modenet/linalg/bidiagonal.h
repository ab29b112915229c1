#pragma once

#include <vector>

#include "modenet/core/thread_pool.h"
#include "modenet/linalg/tensor.h"

namespace modenet {

// Both have one value for each row; the last of `above` is zero.
struct Bidiagonal {
  std::vector<double> diagonal;
  std::vector<double> above;
};

// Reduces a square matrix by reflections I − u·uᵀ from both sides. Row k is left with the k-th u of the left side, from
// the diagonal on. Eigen's own reduction would bring a second set of product kernels into the download.
Bidiagonal bidiagonalize(Tensor& matrix, ThreadPool& pool);

// columns ← (the left reflections, first to last)·columns
void reflectBack(const MatrixView<double>& columns, const Tensor& reflectors);

}  // namespace modenet
