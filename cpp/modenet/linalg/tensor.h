#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "modenet/core/buffer.h"
#include "modenet/core/matrix_view.h"

namespace modenet {

// Doubles of any order, row-major.
class Tensor {
 public:
  Tensor() = default;
  // The values are left unset. Refuses an empty axis and a size past the limit, under this name.
  explicit Tensor(Shape shape, std::string_view name = "The result");
  Tensor(const Tensor& other);
  Tensor(Tensor&& other) noexcept;
  Tensor& operator=(Tensor other) noexcept;
  ~Tensor();

  static Tensor zeros(Shape shape);
  static Tensor identity(Index size);
  static Tensor copyOf(const MatrixView<const double>& matrix);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Index order() const { return std::ssize(shape_); }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] double* data() { return values_; }
  [[nodiscard]] const double* data() const { return values_; }
  [[nodiscard]] std::span<double> values() { return {data(), static_cast<std::size_t>(size_)}; }
  [[nodiscard]] std::span<const double> values() const { return {data(), static_cast<std::size_t>(size_)}; }
  // Keeps the storage, values and all, if it has room. Otherwise takes a new one, and returns the tensor as it was.
  Tensor resize(Shape shape);

  // As a matrix: the first axis by all the others.
  [[nodiscard]] Index rows() const { return shape_[0]; }
  [[nodiscard]] Index cols() const { return shape_.size() == 2 ? shape_[1] : size() / shape_[0]; }
  [[nodiscard]] MatrixView<double> matrix() { return {data(), rows(), cols()}; }
  [[nodiscard]] MatrixView<const double> matrix() const { return {data(), rows(), cols()}; }
  [[nodiscard]] double* row(Index index) { return data() + index * cols(); }
  [[nodiscard]] const double* row(Index index) const { return data() + index * cols(); }
  [[nodiscard]] Tensor transposed() const { return copyOf(matrix().transposed()); }

 private:
  void swap(Tensor& other) noexcept;

  struct Release {
    void operator()(void* storage) const { ::operator delete(storage); }
  };

  Shape shape_;
  Index size_ = 0;
  Index capacity_ = 0;
  // Not a vector: filling a large tensor that is about to be overwritten costs as much as some operations on it.
  std::unique_ptr<void, Release> storage_;
  double* values_ = nullptr;
};

// Refuses NaN and infinity in a contiguous matrix, giving the position of the first. It allocates only to do that.
void requireFinite(const MatrixView<const double>& matrix, std::string_view name);

// c = a·b. A long depth is summed in halves, so that rounding does not grow with it.
void multiplyPairwise(const MatrixView<double>& c, const MatrixView<const double>& a,
                      const MatrixView<const double>& b);

// a·b
Tensor product(const MatrixView<const double>& a, const MatrixView<const double>& b);

}  // namespace modenet
