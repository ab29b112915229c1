#include "modenet/linalg/bidiagonal.h"

#include <algorithm>
#include <cmath>

#include "modenet/kernels/copy.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"

namespace modenet {
namespace {

// A band of rows this large stays in cache through all that one step does to it.
constexpr Index valuesPerBand = 8192;

struct Reflection {
  double length;  // what it leaves in the vector's first place
  double factor;  // u = factor·(the vector − length·e₁)
};

// Replaces a vector by the u of the reflection that takes it to the first axis.
Reflection reflectToAxis(double* vector, Index size) {
  const double norm = std::sqrt(dot(vector, vector, size));
  Reflection reflection{};
  if (norm > 1e-100) {
    reflection.length = std::copysign(norm, -vector[0]);
    vector[0] -= reflection.length;
    reflection.factor = 1 / std::sqrt(-reflection.length * vector[0]);
  }
  scale(vector, reflection.factor, size);
  return reflection;
}

}  // namespace

// Each step reads and writes what is left of the matrix once: it applies both reflections, as rest += u·wᵀ + z·vᵀ, and
// sums the products of the new first column with every column, which give the next step's w.
Bidiagonal bidiagonalize(Tensor& matrix, ThreadPool& pool) {
  const Index n = matrix.rows();
  Bidiagonal result{std::vector<double>(n), std::vector<double>(n)};
  Tensor down({3, n});    // u, z and the next first column, indexed as the matrix's rows
  Tensor across({2, n});  // w and v, indexed as its columns
  Tensor sums({pool.threads(), n});
  const auto part = [n](Tensor& vectors, Index vector, Index first) {
    return vectors.matrix().block(vector, first, 1, n - first);
  };
  copyMatrix(part(down, 2, 0), matrix.matrix().transposed().block(0, 0, 1, n));
  multiply(part(sums, 0, 0), part(down, 2, 0), matrix.matrix());

  for (Index k = 0; k < n; ++k) {
    const Index next = k + 1;
    const Index size = n - next;
    double* u = down.row(0) + k;
    double* w = across.row(0) + next;
    double* v = across.row(1) + next;
    copyMatrix(part(down, 0, k), part(down, 2, k));
    const Reflection left = reflectToAxis(u, size + 1);
    result.diagonal[k] = left.length;
    const double* top = matrix.row(k) + next;
    addScaled(w, sums.row(0) + next, -left.length, top, size);
    scale(w, -left.factor, size);
    addScaled(v, top, u[0], w, size);
    result.above[k] = reflectToAxis(v, size).length;
    copyMatrix(part(matrix, k, k), part(down, 0, k));
    if (size == 0) break;

    const double overlap = dot(w, v, size);
    const double cost = 12 * static_cast<double>(size) * static_cast<double>(size);
    const Index shares = pool.threadsFor(cost);
    pool.forEach(shares, cost, [&](Index share, int) {
      const Index start = next + size * share / shares;
      const Index end = next + size * (share + 1) / shares;
      const Index height = divideRoundingUp(valuesPerBand, 12 * size) * 12;
      for (Index row = start; row < end; row += height) {
        const MatrixView<double> band = matrix.matrix().block(row, next, std::min(height, end - row), size);
        double* z = down.row(1) + row;
        multiply<double>({z, band.rows, 1}, band, {v, size, 1});
        addScaled(z, z, overlap, down.row(0) + row, band.rows);
        scale(z, -1.0, band.rows);
        multiply(band, down.matrix().block(0, row, 2, band.rows).transposed(), across.matrix().block(0, next, 2, size),
                 Write::Add);
        const MatrixView<double> column = down.matrix().block(2, row, 1, band.rows);
        copyMatrix(column, band.transposed().block(0, 0, 1, band.rows));
        multiply(part(sums, share, next), column, band, row == start ? Write::Replace : Write::Add);
      }
    });
    for (Index share = 1; share < shares; ++share)
      addScaled(sums.row(0) + next, sums.row(0) + next, 1.0, sums.row(share) + next, size);
  }
  return result;
}

void reflectBack(const MatrixView<double>& columns, const Tensor& reflectors) {
  Tensor along({1, columns.cols});
  for (Index k = columns.rows; k-- > 0;) {
    const MatrixView<double> rest = columns.block(k, 0, columns.rows - k, columns.cols);
    const MatrixView<const double> u = reflectors.matrix().block(k, k, 1, rest.rows);
    multiply(along.matrix(), u, rest);
    scale(along.data(), -1.0, along.size());
    multiply(rest, u.transposed(), along.matrix(), Write::Add);
  }
}

}  // namespace modenet
