#include "modenet/linalg/tensor.h"

#include <algorithm>
#include <utility>

#include "modenet/kernels/copy.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"

namespace modenet {

Tensor::Tensor(Shape shape, std::string_view name)
    : shape_(std::move(shape)),
      size_(checkedSize(shape_, sizeof(double), name)),
      capacity_(size_),
      storage_(::operator new(size_ * sizeof(double) + cacheLineBytes)) {
  // Aligned by hand, because an aligned allocation cannot reuse the hole that one of the same size left.
  void* start = storage_.get();
  std::size_t space = size_ * sizeof(double) + cacheLineBytes;
  values_ = static_cast<double*>(std::align(cacheLineBytes, size_ * sizeof(double), start, space));
}

Tensor::Tensor(const Tensor& other) {
  if (other.size_ == 0) return;
  *this = Tensor(other.shape_);
  std::ranges::copy(other.values(), data());
}

Tensor::Tensor(Tensor&& other) noexcept { swap(other); }

Tensor& Tensor::operator=(Tensor other) noexcept {
  swap(other);
  return *this;
}

void Tensor::swap(Tensor& other) noexcept {
  shape_.swap(other.shape_);
  std::swap(size_, other.size_);
  std::swap(capacity_, other.capacity_);
  storage_.swap(other.storage_);
  std::swap(values_, other.values_);
}

Tensor::~Tensor() = default;

Tensor Tensor::resize(Shape shape) {
  const Index size = checkedSize(shape, sizeof(double), "The result");
  if (size > capacity_) return std::exchange(*this, Tensor(std::move(shape)));
  shape_ = std::move(shape);
  size_ = size;
  return {};
}

Tensor Tensor::zeros(Shape shape) {
  Tensor result(std::move(shape));
  std::ranges::fill(result.values(), 0.0);
  return result;
}

Tensor Tensor::identity(Index size) {
  Tensor result = zeros({size, size});
  for (Index i = 0; i < size; ++i) result.row(i)[i] = 1;
  return result;
}

Tensor Tensor::copyOf(const MatrixView<const double>& matrix) {
  Tensor result({matrix.rows, matrix.cols});
  copyMatrix(result.matrix(), matrix);
  return result;
}

void requireFinite(const MatrixView<const double>& matrix, std::string_view name) {
  const Index size = matrix.rows * matrix.cols;
  if (!allFinite(matrix.data, size))
    requireFinite<double>({matrix.data, matrix.data + size}, Shape{matrix.rows, matrix.cols}, name);
}

void multiplyPairwise(const MatrixView<double>& c, const MatrixView<const double>& a,
                      const MatrixView<const double>& b) {
  // A running sum of so many equal terms is still right to 5e-14.
  constexpr Index longestRun = 2048;
  if (a.cols <= longestRun) return multiply(c, a, b);
  const Index half = a.cols / 2;
  multiplyPairwise(c, a.block(0, 0, a.rows, half), b.block(0, 0, half, b.cols));
  const Tensor rest = product(a.block(0, half, a.rows, a.cols - half), b.block(half, 0, b.rows - half, b.cols));
  for (Index i = 0; i < c.rows; ++i) {
    for (Index j = 0; j < c.cols; ++j) c(i, j) += rest.row(i)[j];
  }
}

Tensor product(const MatrixView<const double>& a, const MatrixView<const double>& b) {
  Tensor result({a.rows, b.cols});
  multiplyPairwise(result.matrix(), a, b);
  return result;
}

}  // namespace modenet
