#pragma once

#include <vector>

#include "modenet/linalg/bidiagonal.h"

namespace modenet {

struct Rotation {
  double cosine;
  double sine;
};

// The SVD of a square matrix whose norm is from 1e-80 to 1e80 or zero, by Golub and Kahan's iteration. The values come
// first, right to about 1e-15 of the largest, and then only the vectors that are asked for. Eigen's BDCSVD finds all of
// them, and would add a quarter to the download.
class SquareSvd {
 public:
  SquareSvd(Tensor matrix, ThreadPool& pool);

  // In falling order.
  [[nodiscard]] const std::vector<double>& values() const { return values_; }

  // The first left singular vectors, as rows.
  [[nodiscard]] Tensor vectors(Index count, ThreadPool& pool) const;

 private:
  // Rotation i turns row first + i + 1 with the row before it or, in a sweep that clears row `first`, with that one.
  struct Sweep {
    Index first;
    bool clears;
    std::vector<Rotation> rotations;
  };

  void diagonalize(Bidiagonal& matrix);
  void chaseBulge(Bidiagonal& matrix, Index first, Index last);
  void clearRow(Bidiagonal& matrix, Index first, Index last);

  Tensor reflectors_;
  std::vector<Sweep> sweeps_;
  std::vector<double> values_;
  std::vector<Index> places_;  // of each value on the diagonal
};

}  // namespace modenet
