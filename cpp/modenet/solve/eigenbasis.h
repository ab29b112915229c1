#pragma once

#include <vector>

#include "modenet/core/buffer.h"
#include "modenet/core/matrix_view.h"

namespace modenet {

// An orthonormal basis for one axis of an array, [outer][size][inner], that follows the eigenvectors of the Gram
// matrices of a stream of such arrays. It allocates only when it is made.
class Eigenbasis {
 public:
  Eigenbasis(Index outer, Index size, Index inner);

  // From the plain coordinates to the basis, and back.
  void enter(float* to, const float* from) const { apply(to, squareOf(transposed_).transposed(), from); }
  void leave(float* to, const float* from) const { apply(to, squareOf(vectors_).transposed(), from); }

  // Takes note of an array that is in the basis.
  void observe(const float* values);

  // Turns the basis by one step of orthogonal iteration. Takes along an array of means, and one of mean squares.
  void turn(float* means, float* squares, float* scratch);

 private:
  [[nodiscard]] MatrixView<float> squareOf(Buffer<float>& values) const { return {values.data(), size_, size_}; }
  [[nodiscard]] MatrixView<const float> squareOf(const Buffer<float>& values) const {
    return {values.data(), size_, size_};
  }
  void apply(float* to, const MatrixView<const float>& matrix, const float* from) const;
  bool findTurn();

  Index outer_;
  Index size_;
  Index inner_;
  Buffer<float> vectors_;  // as rows
  Buffer<float> transposed_;
  Buffer<float> gram_;  // in the basis, where it is nearly diagonal
  Buffer<float> turn_;
  Buffer<float> spare_;
};

}  // namespace modenet
