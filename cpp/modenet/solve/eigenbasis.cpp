#include "modenet/solve/eigenbasis.h"

#include <algorithm>
#include <cmath>

#include "modenet/kernels/copy.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"

namespace modenet {
namespace {

// Added to the Gram matrix's diagonal, as a share of its trace, so that float32 can orthogonalize its rows.
constexpr float gramRidge = 1e-5F;
// What is left of the Gram matrix after a turn, so that it forgets old gradients.
constexpr float gramRetained = 0.7F;
// A smaller trace is that of gradients which have vanished, and says nothing.
constexpr float leastTrace = 1e-25F;

}  // namespace

Eigenbasis::Eigenbasis(Index outer, Index size, Index inner)
    : outer_(outer),
      size_(size),
      inner_(inner),
      vectors_(size * size),
      gram_(vectors_),
      turn_(vectors_),
      spare_(vectors_) {
  for (Index i = 0; i < size; ++i) vectors_[i * size + i] = 1;
  transposed_ = vectors_;
}

void Eigenbasis::apply(float* to, const MatrixView<const float>& matrix, const float* from) const {
  if (inner_ == 1) return multiply<float>({to, outer_, size_}, {from, outer_, size_}, matrix.transposed());
  for (Index at = 0; at < outer_ * size_ * inner_; at += size_ * inner_)
    multiply<float>({to + at, size_, inner_}, matrix, {from + at, size_, inner_});
}

void Eigenbasis::observe(const float* values) {
  for (Index slab = 0; slab < (inner_ == 1 ? 1 : outer_); ++slab) {
    using View = MatrixView<const float>;
    const View rows =
        inner_ == 1 ? View{values, outer_, size_}.transposed() : View{values + slab * size_ * inner_, size_, inner_};
    multiply(squareOf(gram_), rows, rows.transposed(), Write::Add);
  }
}

// The Gram matrix's rows, from the largest diagonal down, made orthonormal by Gram and Schmidt's process done twice.
bool Eigenbasis::findTurn() {
  float* diagonal = spare_.data();
  float* overlaps = diagonal + size_;
  float trace = 0;
  for (Index i = 0; i < size_; ++i) trace += diagonal[i] = gram_[i * size_ + i];
  if (!(trace > leastTrace) || std::isinf(trace)) return false;
  for (Index i = 0; i < size_; ++i) {
    const Index largest = std::max_element(diagonal, diagonal + size_) - diagonal;
    diagonal[largest] = -trace;
    float* row = &turn_[i * size_];
    std::copy_n(&gram_[largest * size_], size_, row);
    scale(row, 1 / trace, size_);
    row[largest] += gramRidge;
    const MatrixView<const float> earlier{turn_.data(), i, size_};
    for (int pass = 0; pass < 2 && i > 0; ++pass) {
      multiply<float>({overlaps, 1, i}, {row, 1, size_}, earlier.transposed());
      scale(overlaps, -1.0F, i);
      multiply<float>({row, 1, size_}, {overlaps, 1, i}, earlier, Write::Add);
    }
    const float length = std::sqrt(dot(row, row, size_));
    if (!(length > gramRidge / 8)) return false;
    scale(row, 1 / length, size_);
  }
  return true;
}

void Eigenbasis::turn(float* means, float* squares, float* scratch) {
  if (!findTurn()) return;
  const MatrixView<float> turn = squareOf(turn_);
  multiply(squareOf(spare_), turn, squareOf(vectors_));
  vectors_.swap(spare_);
  copyMatrix(squareOf(transposed_), squareOf(vectors_).transposed());
  multiply(squareOf(spare_), turn, squareOf(gram_));
  multiply(squareOf(gram_), squareOf(spare_), turn.transposed());
  scale(gram_.data(), gramRetained, size_ * size_);

  const auto takeAlong = [&](float* values) {
    apply(scratch, turn, values);
    std::copy_n(scratch, outer_ * size_ * inner_, values);
  };
  takeAlong(means);
  // Variances add with the squares of the coefficients.
  for (float& value : turn_) value *= value;
  takeAlong(squares);
}

}  // namespace modenet
