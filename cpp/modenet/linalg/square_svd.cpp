#include "modenet/linalg/square_svd.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/copy.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {
namespace {

// An entry counts as zero below this, when the largest is one. With any less, the rounding of a sweep can undo its
// progress for ever.
constexpr double negligible = 1e-15;
// A singular value usually converges in two sweeps, so this many mean that it never will.
constexpr Index mostSweepsPerValue = 60;
// So many vectors go through all the rotations together, and stay in the second-level cache.
constexpr Index vectorsAtOnce = 48;

// Takes (x, y) to (their length, 0). Eigen's makeGivens guards against an overflow that cannot happen here, and makes a
// small hosvd a fifth slower.
[[gnu::always_inline]] inline Rotation turnToAxis(double& x, double& y) {
  const double square = x * x + y * y;
  const double across = std::exchange(y, 0);
  if (square < 1e-290) return {1, 0};
  const double length = std::sqrt(square);
  return {std::exchange(x, length) / length, -across / length};
}

void turn(Rotation rotation, double& x, double& y) {
  const auto [cosine, sine] = rotation;
  y = sine * std::exchange(x, cosine * x - sine * y) + cosine * y;
}

// Wilkinson's: the eigenvalue of the last 2×2 of BᵀB that is nearer to its last entry.
double shiftOf(const Bidiagonal& matrix, Index first, Index last) {
  const auto& [diagonal, above] = matrix;
  const auto squaredColumn = [&](Index k) {
    return diagonal[k] * diagonal[k] + (k > first ? above[k - 1] * above[k - 1] : 0);
  };
  const double overlap = diagonal[last - 1] * above[last - 1];
  const double gap = (squaredColumn(last - 1) - squaredColumn(last)) / 2;
  return squaredColumn(last) - overlap * overlap / (gap + std::copysign(std::sqrt(gap * gap + overlap * overlap), gap));
}

}  // namespace

SquareSvd::SquareSvd(Tensor matrix, ThreadPool& pool) : reflectors_(std::move(matrix)) {
  Bidiagonal bidiagonal = bidiagonalize(reflectors_, pool);
  // A shift takes fourth powers, which would vanish in a small matrix.
  double unit = std::numeric_limits<double>::min();
  for (const std::vector<double>* band : {&bidiagonal.diagonal, &bidiagonal.above}) {
    for (const double value : *band) unit = std::max(unit, std::abs(value));
  }
  for (std::vector<double>* band : {&bidiagonal.diagonal, &bidiagonal.above})
    scale(band->data(), 1 / unit, std::ssize(*band));
  diagonalize(bidiagonal);
  std::vector<double>& remaining = bidiagonal.diagonal;
  for (double& value : remaining) value = std::abs(value) * unit;
  while (values_.size() < remaining.size()) {
    const auto largest = std::ranges::max_element(remaining);
    places_.push_back(largest - remaining.begin());
    values_.push_back(std::exchange(*largest, -1));
  }
}

void SquareSvd::diagonalize(Bidiagonal& matrix) {
  const auto& [diagonal, above] = matrix;
  const Index n = std::ssize(diagonal);
  for (Index last = n - 1; last > 0;) {
    Index first = last;
    while (first > 0 && std::abs(above[first - 1]) > negligible && std::abs(diagonal[first - 1]) > negligible) --first;
    if (first > 0 && std::abs(above[first - 1]) > negligible) {
      clearRow(matrix, first - 1, last);
    } else if (first < last) {
      chaseBulge(matrix, first, last);
    } else {
      --last;
    }
    if (std::ssize(sweeps_) > mostSweepsPerValue * n) fail(ErrorKind::Value, {"The SVD did not converge."});
  }
}

// One shifted QR step on the rows [first, last].
void SquareSvd::chaseBulge(Bidiagonal& matrix, Index first, Index last) {
  auto& [diagonal, above] = matrix;
  Sweep& sweep = sweeps_.emplace_back(Sweep{first, false, std::vector<Rotation>(last - first)});
  double start = diagonal[first] * diagonal[first] - shiftOf(matrix, first, last);
  double bulge = diagonal[first] * above[first];
  for (Index k = first; k < last; ++k) {
    const Rotation right = turnToAxis(k > first ? above[k - 1] : start, bulge);
    turn(right, diagonal[k], above[k]);
    turn(right, bulge, diagonal[k + 1]);
    const Rotation left = turnToAxis(diagonal[k], bulge);
    turn(left, above[k], diagonal[k + 1]);
    if (k + 1 < last) turn(left, bulge, above[k + 1]);
    sweep.rotations[k - first] = left;
  }
}

// A row with a zero on the diagonal would stop a QR step. Its other value is rotated into the rows below it.
void SquareSvd::clearRow(Bidiagonal& matrix, Index first, Index last) {
  auto& [diagonal, above] = matrix;
  Sweep& sweep = sweeps_.emplace_back(Sweep{first, true, std::vector<Rotation>(last - first)});
  diagonal[first] = 0;
  double bulge = std::exchange(above[first], 0);
  for (Index k = first + 1; k <= last; ++k) {
    const Rotation left = turnToAxis(diagonal[k], bulge);
    if (k < last) turn(left, above[k], bulge);
    sweep.rotations[k - first - 1] = {left.cosine, -left.sine};
  }
}

Tensor SquareSvd::vectors(Index count, ThreadPool& pool) const {
  const Index n = reflectors_.rows();
  Tensor result({count, n});
  const double cost = 16 * static_cast<double>(result.size()) * static_cast<double>(n);
  pool.forEachOfCost(divideRoundingUp(count, vectorsAtOnce), cost, [&](Index task, int) {
    const Index first = task * vectorsAtOnce;
    Tensor storage = Tensor::zeros({n, std::min(vectorsAtOnce, count - first)});
    const MatrixView<double> columns = storage.matrix();
    for (Index i = 0; i < columns.cols; ++i) columns(places_[first + i], i) = 1;
    for (const Sweep& sweep : std::views::reverse(sweeps_)) {
      for (Index i = std::ssize(sweep.rotations); i-- > 0;) {
        const auto [cosine, sine] = sweep.rotations[i];
        rotate(&columns(sweep.first + (sweep.clears ? 0 : i), 0), &columns(sweep.first + i + 1, 0), cosine, -sine,
               columns.cols);
      }
    }
    reflectBack(columns, reflectors_);
    copyMatrix(result.matrix().block(first, 0, columns.cols, n), columns.transposed());
  });
  return result;
}

}  // namespace modenet
