#include "modenet/tensor/mode_product.h"

#include <algorithm>
#include <vector>

#include "modenet/core/error.h"
#include "modenet/kernels/copy.h"
#include "modenet/kernels/product.h"

namespace modenet {
namespace {

// The columns of one task. Its part of the tensor stays in the second-level cache, and its rows are long enough
// for the processor to prefetch. It is no power of two, so that they spread over the cache's sets.
constexpr Index panelWidth = 264;
constexpr Index cachedValues = 1 << 17;

}  // namespace

ModeLayout ModeLayout::of(const Shape& shape, Index mode) {
  if (mode < 0 || mode >= std::ssize(shape)) {
    fail(ErrorKind::Value, {"mode is ", mode, ", but a tensor of shape ", describe(shape), " has modes 0 to ",
                            std::ssize(shape) - 1, "."});
  }
  ModeLayout layout{.size = shape[mode]};
  for (Index axis = 0; axis < std::ssize(shape); ++axis) {
    if (axis != mode) (axis < mode ? layout.outer : layout.inner) *= shape[axis];
  }
  return layout;
}

void gatherColumns(const MatrixView<double>& panel, const double* tensor, ModeLayout layout, Index first) {
  if (layout.inner == 1) {
    copyMatrix(panel, MatrixView<const double>{tensor + first * layout.size, panel.cols, layout.size}.transposed());
    return;
  }
  for (Index done = 0; done < panel.cols;) {
    const Index slab = (first + done) / layout.inner;
    const Index start = (first + done) % layout.inner;
    const Index taken = std::min(panel.cols - done, layout.inner - start);
    copyMatrix(panel.block(0, done, layout.size, taken),
               {tensor + slab * layout.size * layout.inner + start, layout.size, taken, layout.inner});
    done += taken;
  }
}

Tensor unfold(const Tensor& tensor, Index mode) {
  const ModeLayout layout = ModeLayout::of(tensor.shape(), mode);
  Tensor matrix({layout.size, layout.columns()});
  swapOuterAxes(matrix.data(), tensor.data(), layout.outer, layout.size, layout.inner);
  return matrix;
}

Tensor fold(const Tensor& matrix, Index mode, const Shape& shape) {
  checkedSize(shape, sizeof(double), "shape");
  const ModeLayout layout = ModeLayout::of(shape, mode);
  const Shape expected{layout.size, layout.columns()};
  if (matrix.shape() != expected) {
    fail(ErrorKind::Shape, {"matrix has shape ", describe(matrix.shape()), ", but mode ", mode, " of ", describe(shape),
                            " unfolds to ", describe(expected), "."});
  }
  Tensor tensor(shape);
  swapOuterAxes(tensor.data(), matrix.data(), layout.size, layout.outer, layout.inner);
  return tensor;
}

Tensor modeProduct(const Tensor& tensor, const MatrixView<const double>& matrix, Index mode, ThreadPool& pool) {
  const auto [outer, size, inner] = ModeLayout::of(tensor.shape(), mode);
  if (matrix.cols != size) {
    fail(ErrorKind::Shape, {"The matrix has ", matrix.cols, " columns, but mode ", mode, " of ",
                            describe(tensor.shape()), " has size ", size, "."});
  }
  Shape shape = tensor.shape();
  shape[mode] = matrix.rows;
  Tensor result(shape);
  const double cost = static_cast<double>(tensor.size()) * static_cast<double>(matrix.rows + 8) * 2;
  const MatrixView<const double> all{tensor.data(), outer * size, inner};
  const MatrixView<double> results{result.data(), outer * matrix.rows, inner};
  if (inner == 1) {
    const MatrixView<const double> fibres{tensor.data(), outer, size};
    const MatrixView<double> products{result.data(), outer, matrix.rows};
    pool.forEachOfCost(divideRoundingUp(outer, panelWidth), cost, [&](Index task, int) {
      const Index first = task * panelWidth;
      const Index count = std::min(panelWidth, products.rows - first);
      multiply(products.block(first, 0, count, products.cols), fibres.block(first, 0, count, fibres.cols),
               matrix.transposed());
    });
    return result;
  }
  const Index panels = divideRoundingUp(inner, panelWidth);
  const bool gathers = panels > 1 && size > 8 && size * panelWidth <= cachedValues;
  std::vector<Tensor> scratch(pool.threads());
  pool.forEachOfCost(outer * panels, cost, [&](Index task, int lane) {
    const Index slab = task / panels;
    const Index first = task % panels * panelWidth;
    const Index width = std::min(panelWidth, all.cols - first);
    MatrixView<const double> panel = all.block(slab * matrix.cols, first, matrix.cols, width);
    if (gathers) {
      if (scratch[lane].size() == 0) scratch[lane] = Tensor({matrix.cols, panelWidth});
      const MatrixView<double> copy = scratch[lane].matrix().block(0, 0, matrix.cols, width);
      copyMatrix(copy, panel);
      panel = copy;
    }
    multiply(results.block(slab * matrix.rows, first, matrix.rows, width), matrix, panel);
  });
  return result;
}

}  // namespace modenet
