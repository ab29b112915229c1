#include "modenet/tensor/mode_product.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "modenet/core/error.h"
#include "modenet/kernels/copy.h"

namespace modenet {
namespace {

// The columns of one task. Its part of the tensor stays in the second-level cache, and its rows are long enough
// for the processor to prefetch. It is no power of two, so that they spread over the cache's sets.
constexpr Index panelWidth = 264;
constexpr Index cachedValues = 1 << 17;

// An unfolding's columns in runs that each lie together in memory: those of one outer index or, in the last mode, a
// panel's. `pitch` is the room that a column has, which may be more than its height.
struct Slabs {
  explicit Slabs(ModeLayout layout)
      : lastMode(layout.inner == 1), columns(layout.columns()), width(lastMode ? panelWidth : layout.inner) {}

  [[nodiscard]] Index count() const { return divideRoundingUp(columns, width); }
  [[nodiscard]] Index widthOf(Index slab) const { return std::min(width, columns - slab * width); }

  template <typename T>
  MatrixView<T> matrixAt(T* start, Index height, Index cols) const {
    return lastMode ? MatrixView<T>{start, height, cols, 1, height} : MatrixView<T>{start, height, cols};
  }

  template <typename T>
  MatrixView<T> matrixOf(T* tensor, Index slab, Index height, Index pitch) const {
    return matrixAt(tensor + slab * width * pitch, height, widthOf(slab));
  }

  void respace(double* tensor, Index height, Index oldPitch, Index newPitch) const {
    for (Index i = 1; oldPitch != newPitch && i < count(); ++i) {
      const Index slab = newPitch < oldPitch ? i : count() - i;
      std::memmove(tensor + slab * width * newPitch, tensor + slab * width * oldPitch,
                   height * widthOf(slab) * sizeof(double));
    }
  }

  bool lastMode;
  Index columns;
  Index width;
};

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
  Tensor result;
  writeModeProduct(result, tensor, matrix, mode, pool);
  return result;
}

void writeModeProduct(Tensor& result, const Tensor& tensor, const MatrixView<const double>& matrix, Index mode,
                      ThreadPool& pool) {
  const ModeLayout layout = ModeLayout::of(tensor.shape(), mode);
  const Index size = layout.size;
  if (matrix.cols != size) {
    fail(ErrorKind::Shape, {"The matrix has ", matrix.cols, " columns, but mode ", mode, " of ",
                            describe(tensor.shape()), " has size ", size, "."});
  }
  // A much smaller result is cheaper to set aside than the panels that it comes from.
  if (&result == &tensor && matrix.rows <= size / 4) {
    const Tensor small = modeProduct(tensor, matrix, mode, pool);
    result.resize(small.shape());
    std::ranges::copy(small.values(), result.data());
    return;
  }
  const double cost = static_cast<double>(tensor.size()) * static_cast<double>(matrix.rows + 8) * 2;
  const double* source = tensor.data();
  Shape shape = tensor.shape();
  shape[mode] = matrix.rows;
  const Tensor outgrown = result.resize(std::move(shape));

  // In place, each slab has room for the taller of its two forms, so that no task writes what another reads.
  const bool inPlace = result.data() == source;
  const Index fromPitch = inPlace ? std::max(size, matrix.rows) : size;
  const Index toPitch = inPlace ? fromPitch : matrix.rows;
  const Slabs slabs(layout);
  slabs.respace(result.data(), size, size, fromPitch);
  const Index panels = divideRoundingUp(slabs.width, panelWidth);
  const bool gathers = inPlace || (panels > 1 && size > 8 && size <= cachedValues / panelWidth);
  std::vector<Tensor> scratch(pool.threads());
  pool.forEachOfCost(slabs.count() * panels, cost, [&](Index task, int thread) {
    const Index slab = task / panels;
    const Index first = task % panels * panelWidth;
    const Index width = std::min(panelWidth, slabs.widthOf(slab) - first);
    MatrixView<const double> panel = slabs.matrixOf(source, slab, size, fromPitch).block(0, first, size, width);
    if (gathers) {
      if (scratch[thread].size() == 0) scratch[thread] = Tensor({size, std::min(panelWidth, slabs.widthOf(0))});
      const MatrixView<double> copy = slabs.matrixAt(scratch[thread].data(), size, width);
      copyMatrix(slabs.lastMode ? copy.transposed() : copy, slabs.lastMode ? panel.transposed() : panel);
      panel = copy;
    }
    multiplyPairwise(slabs.matrixOf(result.data(), slab, matrix.rows, toPitch).block(0, first, matrix.rows, width),
                     matrix, panel);
  });
  slabs.respace(result.data(), matrix.rows, toPitch, matrix.rows);
}

}  // namespace modenet
