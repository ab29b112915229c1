#include "modenet/linalg/lq.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "modenet/core/random.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/tensor.h"

namespace modenet {
namespace {

constexpr Index blockSize = 12;
constexpr Index rowsAtOnce = 12;

// Squares below this are dropped before they underflow. Callers keep their data within 1e±50.
constexpr double negligibleSquare = 1e-200;

using Block = std::array<double, blockSize * blockSize>;

// Reflects a few rows one by one. Reflection i is I − τ·v·vᵀ, with v = (1 at column i of L, then row i of the panel).
// Returns −T, where I − Vᵀ·T·V is their product.
Block reflectBlock(const MatrixView<double>& lower, const MatrixView<double>& panel) {
  Block t{};
  for (Index i = 0; i < panel.rows; ++i) {
    double* v = &panel(i, 0);
    const double tail = dot(v, v, panel.cols);
    if (tail < negligibleSquare) continue;
    const double head = lower(i, i);
    const double length = std::copysign(std::sqrt(head * head + tail), -head);
    const double tau = (length - head) / length;
    scale(v, 1 / (head - length), panel.cols);
    lower(i, i) = length;

    std::array<double, blockSize> overlaps{};
    multiply<double>({overlaps.data(), 1, panel.rows}, panel.block(i, 0, 1, panel.cols), panel.transposed());
    for (Index j = i + 1; j < panel.rows; ++j) {
      const double along = tau * (lower(j, i) + overlaps[j]);
      lower(j, i) -= along;
      addScaled(&panel(j, 0), &panel(j, 0), -along, v, panel.cols);
    }
    for (Index j = 0; j < i; ++j) t[j * blockSize + i] = -tau * dot(&t[j * blockSize + j], &overlaps[j], i - j);
    t[i * blockSize + i] = -tau;
  }
  return t;
}

}  // namespace

void absorbPanel(const MatrixView<double>& lower, const MatrixView<double>& panel, ThreadPool& pool) {
  for (Index first = 0; first < panel.rows; first += blockSize) {
    const Index count = std::min(blockSize, panel.rows - first);
    const MatrixView<double> v = panel.block(first, 0, count, panel.cols);
    const Block t = reflectBlock(lower.block(first, first, count, count), v);
    const Index below = panel.rows - first - count;
    const double cost = 4 * static_cast<double>(below * count) * static_cast<double>(panel.cols);
    pool.forEachOfCost(divideRoundingUp(below, rowsAtOnce), cost, [&](Index task, int) {
      const Index row = first + count + task * rowsAtOnce;
      const Index height = std::min(rowsAtOnce, panel.rows - row);
      const MatrixView<double> rest = panel.block(row, 0, height, panel.cols);
      std::array<double, rowsAtOnce * blockSize> along;
      std::array<double, rowsAtOnce * blockSize> change;
      for (Index i = 0; i < height; ++i) std::copy_n(&lower(row + i, first), count, &along[i * count]);
      multiply<double>({along.data(), height, count}, rest, v.transposed(), Write::Add);
      multiply<double>({change.data(), height, count}, {along.data(), height, count},
                       {t.data(), count, count, blockSize});
      for (Index i = 0; i < height; ++i)
        addScaled(&lower(row + i, first), &lower(row + i, first), 1.0, &change[i * count], count);
      multiply<double>(rest, {change.data(), height, count}, v, Write::Add);
    });
  }
}

void orthonormalizeRows(const MatrixView<double>& rows, Index first) {
  std::vector<double> overlaps(rows.rows);
  Random random(1);
  for (Index i = first; i < rows.rows; ++i) {
    const MatrixView<double> row = rows.block(i, 0, 1, rows.cols);
    // Gram-Schmidt is exact to rounding once a pass no longer shortens the row much.
    for (int pass = 0;; ++pass) {
      const double before = dot(row.data, row.data, row.cols);
      if (i > 0) {
        multiplyPairwise({overlaps.data(), 1, i}, row, rows.block(0, 0, i, rows.cols).transposed());
        scale(overlaps.data(), -1.0, i);
        multiply<double>(row, {overlaps.data(), 1, i}, rows.block(0, 0, i, rows.cols), Write::Add);
      }
      const double after = dot(row.data, row.data, row.cols);
      if (after < negligibleSquare || pass % 4 == 3) {
        for (Index k = 0; k < row.cols; ++k) row.data[k] = random.uniform(-1, 1);
        continue;
      }
      scale(row.data, 1 / std::sqrt(after), row.cols);
      if (after > before / 2) break;
    }
  }
}

}  // namespace modenet
