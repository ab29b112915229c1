#include "modenet/tensor/splines.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/core/set_up.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {

MODENET_SET_UP void requireKnots(std::span<const double> knots, std::string_view name) {
  // The inner products of the splines are a dense matrix of this side, which has to be factorized.
  constexpr Index maxKnots = 1024;
  if (knots.empty() || std::ssize(knots) > maxKnots)
    fail(ErrorKind::Shape, {name, " has ", knots.size(), " points, but it must have 1 to ", maxKnots, "."});
  const Shape shape{std::ssize(knots)};
  requireFinite(knots, shape, name);
  for (std::size_t i = 1; i < knots.size(); ++i) {
    if (knots[i] <= knots[i - 1])
      fail(ErrorKind::Value, {name, " must rise strictly, but ", knots[i], " follows ", knots[i - 1], "."});
  }
}

MODENET_SET_UP Splines::Splines(std::vector<double> knots, Tensor values)
    : knots_(std::move(knots)), values_(std::move(values)), slopes_(Tensor::zeros(values_.shape())) {
  if (knots_.size() > 1) solveSlopes();
}

MODENET_SET_UP Splines Splines::cardinal(std::vector<double> knots) {
  const Index count = std::ssize(knots);
  return {std::move(knots), Tensor::identity(count)};
}

// The tridiagonal system for the slopes at the knots (de Boor, A Practical Guide to Splines, chapter IV).
// Each row is scaled by its intervals' total, so that no unit of the knots can overflow it.
void Splines::solveSlopes() {
  const Index last = std::ssize(knots_) - 1;
  const Index width = count();
  const auto gap = [&](Index i) { return knots_[i + 1] - knots_[i]; };
  const auto addSecant = [&](Index row, Index interval, double weight) {
    for (Index j = 0; j < width; ++j) {
      slopes_.row(row)[j] += weight * (values_.row(interval + 1)[j] - values_.row(interval)[j]) / gap(interval);
    }
  };
  std::vector<double> below(last + 1);
  std::vector<double> diagonal(last + 1, 2);
  std::vector<double> above(last + 1);
  for (Index i = 1; i < last; ++i) {
    below[i] = gap(i) / (gap(i - 1) + gap(i));
    above[i] = 1 - below[i];
    addSecant(i, i - 1, 3 * below[i]);
    addSecant(i, i, 3 * above[i]);
  }
  const auto closeEnd = [&](Index row, Index outer, Index inner, double& neighbour) {
    diagonal[row] = 1;
    neighbour = last > 1 ? 1 : 0;
    if (last < 3) {
      addSecant(row, outer, static_cast<double>(last));
      return;
    }
    const double share = gap(outer) / (gap(outer) + gap(inner));
    diagonal[row] = 1 - share;
    addSecant(row, outer, (share + 2) * (1 - share));
    addSecant(row, inner, share * share);
  };
  closeEnd(0, 0, 1, above[0]);
  closeEnd(last, last - 1, last - 2, below[last]);

  for (Index i = 1; i <= last; ++i) {
    const double factor = below[i] / diagonal[i - 1];
    diagonal[i] -= factor * above[i - 1];
    addScaled(slopes_.row(i), slopes_.row(i), -factor, slopes_.row(i - 1), width);
  }
  for (Index i = last; i >= 0; --i) {
    if (i < last) addScaled(slopes_.row(i), slopes_.row(i), -above[i], slopes_.row(i + 1), width);
    scale(slopes_.row(i), 1 / diagonal[i], width);
  }
}

void Splines::evaluate(double at, double* out, int derivative) const {
  const Index width = count();
  if (knots_.size() == 1) {
    for (Index j = 0; j < width; ++j) out[j] = derivative == 0 ? values_.data()[j] : 0;
    return;
  }
  const double within = std::min(std::max(at, knots_.front()), knots_.back());
  const double beyond = at - within;
  // A binary search without branches, which std::upper_bound would mispredict on a moving parameter.
  Index i = 0;
  for (Index left = std::ssize(knots_) - 1; left > 1; left -= left / 2) i += knots_[i + left / 2] <= at ? left / 2 : 0;
  const double h = knots_[i + 1] - knots_[i];
  const double t = (within - knots_[i]) / h;
  const double s = 1 - t;
  // The Hermite weights of the two values and the two slopes.
  std::array<double, 4> w{s * s * (1 + 2 * t), t * t * (1 + 2 * s), (h * t * s + beyond) * s, (beyond - h * t * s) * t};
  if (derivative == 1) w = {-6 * t * s / h, 6 * t * s / h, s * (s - 2 * t), t * (t - 2 * s)};
  if (derivative == 2) w = {6 * (t - s) / h / h, 6 * (s - t) / h / h, (6 * t - 4) / h, (6 * t - 2) / h};
  const double* values = values_.data() + i * width;
  const double* slopes = slopes_.data() + i * width;
  for (Index j = 0; j < width; ++j)
    out[j] = w[0] * values[j] + w[1] * values[width + j] + w[2] * slopes[j] + w[3] * slopes[width + j];
}

Tensor Splines::sample(std::span<const double> points) const {
  Tensor result({std::ssize(points), count()});
  for (Index i = 0; i < result.rows(); ++i) evaluate(points[i], result.row(i));
  return result;
}

MODENET_SET_UP Tensor Splines::innerProducts(int derivative) const {
  if (knots_.size() == 1)
    return derivative == 0 ? product(values_.matrix().transposed(), values_.matrix())
                           : Tensor::zeros({count(), count()});
  // Four-point Gauss-Legendre is exact for a product of two cubics.
  constexpr std::array nodes{0.06943184420297371, 0.33000947820757187, 0.6699905217924281, 0.9305681557970262};
  constexpr std::array weights{0.17392742256872692, 0.32607257743127305, 0.32607257743127305, 0.17392742256872692};
  Tensor samples({4 * (std::ssize(knots_) - 1), count()});
  for (Index row = 0; row < samples.rows(); ++row) {
    const double h = knots_[row / 4 + 1] - knots_[row / 4];
    evaluate(knots_[row / 4] + h * nodes[row % 4], samples.row(row), derivative);
    scale(samples.row(row), std::sqrt(h * weights[row % 4]), count());
  }
  return product(samples.matrix().transposed(), samples.matrix());
}

MODENET_SET_UP std::vector<double> Splines::minima() const {
  std::vector<double> lowest(values_.row(0), values_.row(0) + count());
  for (Index i = 0; i + 1 < std::ssize(knots_); ++i) {
    const double h = knots_[i + 1] - knots_[i];
    for (Index j = 0; j < count(); ++j) {
      // y + b·t + c·t² + d·t³ on [0, 1] has its local minimum where b + 2c·t + 3d·t² rises through zero.
      const double y = values_.row(i)[j];
      const double rise = values_.row(i + 1)[j] - y;
      const double b = h * slopes_.row(i)[j];
      const double d = b + h * slopes_.row(i + 1)[j] - 2 * rise;
      const double c = rise - b - d;
      const double root = std::sqrt(c * c - 3 * d * b);
      const double t = c >= 0 ? -b / (c + root) : (root - c) / (3 * d);
      lowest[j] = std::min(lowest[j], y + rise);
      if (t > 0 && t < 1) lowest[j] = std::min(lowest[j], y + t * (b + t * (c + t * d)));
    }
  }
  return lowest;
}

}  // namespace modenet
