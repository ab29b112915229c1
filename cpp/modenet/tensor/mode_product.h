#pragma once

#include "modenet/core/thread_pool.h"
#include "modenet/linalg/tensor.h"

namespace modenet {

// A tensor seen from one mode: [outer][size][inner].
struct ModeLayout {
  Index outer = 1;
  Index size = 1;
  Index inner = 1;

  // Refuses a mode that the shape lacks.
  static ModeLayout of(const Shape& shape, Index mode);
  // Of the unfolding.
  [[nodiscard]] Index columns() const { return outer * inner; }
};

// Copies the unfolding's columns from `first` on into `panel`.
void gatherColumns(const MatrixView<double>& panel, const double* tensor, ModeLayout layout, Index first);

// The mode comes first and the other axes keep their order, as in TensorLy.
Tensor unfold(const Tensor& tensor, Index mode);
Tensor fold(const Tensor& matrix, Index mode, const Shape& shape);

// tensor ×ₙ matrix, for a matrix of [any, the mode's size].
Tensor modeProduct(const Tensor& tensor, const MatrixView<const double>& matrix, Index mode, ThreadPool& pool);

// The same in the storage of `result`, if that has room. It may be `tensor` itself.
void writeModeProduct(Tensor& result, const Tensor& tensor, const MatrixView<const double>& matrix, Index mode,
                      ThreadPool& pool);

}  // namespace modenet
