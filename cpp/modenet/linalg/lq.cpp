#include "modenet/linalg/lq.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"

namespace modenet {
namespace {

// Multiples of the product kernel's tiles. More reflections at once would leave more work to the slow, single ones.
constexpr Index reflectionsAtOnce = 12;
constexpr Index rowsAtOnce = 12;

// Squares below this are dropped before they underflow. Callers keep their data within 1e±50.
constexpr double negligibleSquare = 1e-200;

using ReflectionBlock = std::array<double, reflectionsAtOnce * reflectionsAtOnce>;

// Reflects a few rows one by one. Reflection i is I − τ·v·vᵀ, with v = (1 at column i of L, then row i of the panel).
// Returns −T, where I − Vᵀ·T·V is their product.
ReflectionBlock reflectBlock(const MatrixView<double>& lower, const MatrixView<double>& panel) {
  ReflectionBlock t{};
  for (Index i = 0; i < panel.rows; ++i) {
    double* v = &panel(i, 0);
    const double tail = dot(v, v, panel.cols);
    if (tail < negligibleSquare) continue;
    const double head = lower(i, i);
    const double length = std::copysign(std::sqrt(head * head + tail), -head);
    const double tau = (length - head) / length;
    scale(v, 1 / (head - length), panel.cols);
    lower(i, i) = length;

    std::array<double, reflectionsAtOnce> overlaps{};
    multiply<double>({overlaps.data(), 1, panel.rows}, panel.block(i, 0, 1, panel.cols), panel.transposed());
    for (Index j = i + 1; j < panel.rows; ++j) {
      const double along = tau * (lower(j, i) + overlaps[j]);
      lower(j, i) -= along;
      addScaled(&panel(j, 0), &panel(j, 0), -along, v, panel.cols);
    }
    for (Index j = 0; j < i; ++j)
      t[j * reflectionsAtOnce + i] = -tau * dot(&t[j * reflectionsAtOnce + j], &overlaps[j], i - j);
    t[i * reflectionsAtOnce + i] = -tau;
  }
  return t;
}

}  // namespace

void absorbPanel(const MatrixView<double>& lower, const MatrixView<double>& panel, ThreadPool& pool) {
  for (Index first = 0; first < panel.rows; first += reflectionsAtOnce) {
    const Index count = std::min(reflectionsAtOnce, panel.rows - first);
    const MatrixView<double> v = panel.block(first, 0, count, panel.cols);
    const ReflectionBlock t = reflectBlock(lower.block(first, first, count, count), v);
    const Index below = panel.rows - first - count;
    const double cost = 4 * static_cast<double>(below * count) * static_cast<double>(panel.cols);
    pool.forEachOfCost(divideRoundingUp(below, rowsAtOnce), cost, [&](Index task, int) {
      const Index row = first + count + task * rowsAtOnce;
      const Index height = std::min(rowsAtOnce, panel.rows - row);
      const MatrixView<double> rest = panel.block(row, 0, height, panel.cols);
      std::array<double, rowsAtOnce * reflectionsAtOnce> along;
      std::array<double, rowsAtOnce * reflectionsAtOnce> change;
      for (Index i = 0; i < height; ++i) std::copy_n(&lower(row + i, first), count, &along[i * count]);
      multiply<double>({along.data(), height, count}, rest, v.transposed(), Write::Add);
      multiply<double>({change.data(), height, count}, {along.data(), height, count},
                       {t.data(), count, count, reflectionsAtOnce});
      for (Index i = 0; i < height; ++i)
        addScaled(&lower(row + i, first), &lower(row + i, first), 1.0, &change[i * count], count);
      multiply<double>(rest, {change.data(), height, count}, v, Write::Add);
    });
  }
}

}  // namespace modenet
