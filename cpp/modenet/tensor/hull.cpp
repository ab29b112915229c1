#include "modenet/tensor/hull.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/linalg/dense.h"

// Functions are the rows of a matrix here, by their values at the knots or at finer points.
namespace modenet {
namespace {

// Each step towards the tight hull solves as many systems as there are vertices, each of that size.
constexpr Index maxVertices = 32;

// The curve is checked at about so many points, which leave a cubic little room to bulge between them.
constexpr Index finePoints = 256;
// The barrier's weight, summed over the points, starts here and falls by this factor at each step, to about 3e-6.
constexpr double firstBarrier = 0.3;
constexpr double barrierDecay = 0.93;
constexpr int barrierSteps = 160;
// A step is short enough for the determinant's quadratic model, and goes only this share of the way to a facet.
constexpr double longestShrink = 0.5;
constexpr double shareToFacet = 0.7;

// An entry keeps its sign if it stays this share of its range away from zero. Its vertices are then pulled to at least
// this share of its least magnitude, by a spring of this stiffness against the logarithm of the volume.
constexpr double clearOfZero = 0.02;
constexpr double signMargin = 0.5;
constexpr double signStiffness = 10;

// An interior-point method must start clear of the facets.
constexpr double startingMargin = 0.02;
// Keeps a weight from rounding to below zero.
constexpr double finalMargin = 1e-14;

// The X with X·basis nearest to `functions`.
Tensor coordinatesIn(const Tensor& basis, const Tensor& functions) {
  std::optional<Tensor> coordinates = fitRows(basis, functions);
  if (!coordinates) fail(ErrorKind::Value, {"The functions are too nearly dependent. Use lower ranks."});
  return std::move(*coordinates);
}

// Orthogonal functions of mean square 1 that span these and the constant. The first is the constant 1.
Tensor affineBasis(const Splines& axis) {
  const Index knots = std::ssize(axis.knots());
  const Tensor functions = axis.values().transposed();
  Tensor constant({1, knots});
  std::ranges::fill(constant.values(), 1.0);
  const Tensor shares = coordinatesIn(functions, constant);
  Tensor missing = product(shares.matrix(), functions.matrix());
  addScaled(missing.data(), missing.data(), -1.0, constant.data(), knots);
  const bool spansConstant = squaredNorm(missing.data(), knots) < 1e-20 * static_cast<double>(knots);
  const auto magnitude = [](double share) { return std::abs(share); };
  const Index replaced =
      spansConstant ? std::ranges::max_element(shares.values(), {}, magnitude) - shares.values().begin() : -1;

  Tensor basis({functions.rows() + (spansConstant ? 0 : 1), knots});
  double* next = std::copy_n(constant.data(), knots, basis.data());
  for (Index i = 0; i < functions.rows(); ++i) next = i == replaced ? next : std::copy_n(functions.row(i), knots, next);
  orthonormalizeRows(basis);
  scale(basis.data(), std::sqrt(static_cast<double>(knots)), basis.size());
  return basis;
}

// Barycentric coordinates in a regular simplex, by Helmert's contrasts.
Tensor regularWeights(const Tensor& basis) {
  const Index k = basis.rows();
  Tensor mix = Tensor::zeros({k, k});
  for (Index i = 0; i < k; ++i) {
    mix.row(i)[0] = 1 / static_cast<double>(k);
    for (Index j = std::max<Index>(i, 1); j < k; ++j) {
      mix.row(i)[j] = (i == j ? -static_cast<double>(j) : 1) / std::sqrt(static_cast<double>(j * (j + 1)));
    }
  }
  return product(mix.matrix(), basis.matrix());
}

// Barycentric coordinates in a simplex of points of the curve, each the farthest from the span of those before.
Tensor inscribedWeights(const Tensor& basis) {
  const Index k = basis.rows();
  const Tensor points = basis.transposed();
  const Shape farthest = mostIndependentRows(points, k);
  Tensor vertices({k, k});
  for (Index vertex = 0; vertex < k; ++vertex) std::copy_n(points.row(farthest[vertex]), k, vertices.row(vertex));
  return coordinatesIn(vertices, points).transposed();
}

// Moves each facet of the simplex until it clears the curve by `margin`.
void enclose(Tensor& weights, const std::vector<double>& knots, double margin) {
  const std::vector<double> minima = Splines(knots, weights.transposed()).minima();
  for (Index col = 0; col < weights.cols(); ++col) {
    double total = 0;
    for (Index i = 0; i < weights.rows(); ++i) total += weights.row(i)[col] += margin - minima[i];
    for (Index i = 0; i < weights.rows(); ++i) weights.row(i)[col] /= total;
  }
}

// The D of a Newton step w ← (I + D)·w on log det(I + D) + μ·Σ log w, with the weights still summing to one.
// The determinant's curvature is bounded by ‖D‖²; then each row of D has its own small system.
// `pull` is the gradient of a further term, whose curvature is bounded by `stiffness`.
Tensor shrinkingStep(const Tensor& fine, double mu, const Tensor& pull, double stiffness) {
  const Index k = fine.rows();
  Tensor step({k, k});
  const Tensor identity = Tensor::identity(k);
  std::vector<Tensor> inverses;
  Tensor inverseSum = Tensor::zeros({k, k});
  Tensor stepSum = Tensor::zeros({1, k});
  for (Index i = 0; i < k; ++i) {
    Tensor ratios = fine;
    Tensor gradient = Tensor::copyOf({pull.row(i), 1, k});
    for (Index j = 0; j < k; ++j) {
      for (Index p = 0; p < fine.cols(); ++p) gradient.data()[j] += mu * (ratios.row(j)[p] /= fine.row(i)[p]);
    }
    gradient.data()[i] += 1;
    Tensor hessian = product(ratios.matrix(), ratios.matrix().transposed());
    scale(hessian.data(), mu, k * k);
    addScaled<double>(hessian.data(), hessian.data(), 1 + stiffness, identity.data(), k * k);
    std::optional<Tensor> solved = fitRows(hessian, identity);
    if (!solved) return Tensor::zeros({k, k});
    const Tensor& inverse = inverses.emplace_back(std::move(*solved));
    std::copy_n(product(gradient.matrix(), inverse.matrix()).data(), k, step.row(i));
    addScaled<double>(inverseSum.data(), inverseSum.data(), 1, inverse.data(), k * k);
    addScaled<double>(stepSum.data(), stepSum.data(), 1, step.row(i), k);
  }
  // The Lagrange multiplier that makes the rows of D sum to zero.
  const std::optional<Tensor> multiplier = fitRows(inverseSum, stepSum);
  if (!multiplier) return Tensor::zeros({k, k});
  for (Index i = 0; i < k; ++i)
    addScaled<double>(step.row(i), step.row(i), -1, product(multiplier->matrix(), inverses[i].matrix()).data(), k);
  return step;
}

// An interior-point method for the smallest simplex around the curve, which it checks between the knots too.
// The vertices of the functions in `positive` are pulled up to zero.
void shrink(Tensor& weights, const std::vector<double>& knots, const std::optional<Tensor>& positive = std::nullopt) {
  const Index perInterval = divideRoundingUp(finePoints, std::ssize(knots));
  std::vector<double> points{knots.back()};
  for (Index i = 0; i < (std::ssize(knots) - 1) * perInterval; ++i) {
    const Index left = i / perInterval;
    points.push_back(std::lerp(knots[left], knots[left + 1],
                               static_cast<double>(i % perInterval) / static_cast<double>(perInterval)));
  }
  Tensor fine = Splines(knots, weights.transposed()).sample(points).transposed();
  double mu = firstBarrier / static_cast<double>(points.size());
  for (int iteration = 0; iteration < barrierSteps; ++iteration, mu *= barrierDecay) {
    Tensor pull = Tensor::zeros({fine.rows(), fine.rows()});
    if (positive) {
      // A step moves the vertices by −V·D.
      const Tensor vertices = coordinatesIn(weights, *positive);
      Tensor shortfalls = vertices;
      for (double& value : shortfalls.values()) value = signStiffness * std::min(0.0, value);
      pull = product(vertices.matrix().transposed(), shortfalls.matrix());
    }
    const Tensor step = shrinkingStep(fine, mu, pull, positive ? signStiffness : 0);
    const Tensor change = product(step.matrix(), fine.matrix());
    double length = std::min(1.0, longestShrink / std::sqrt(squaredNorm(step.data(), step.size())));
    for (Index i = 0; i < fine.size(); ++i) {
      if (change.data()[i] < 0) length = std::min(length, -shareToFacet * fine.data()[i] / change.data()[i]);
    }
    addScaled(fine.data(), fine.data(), length, change.data(), fine.size());
    addScaled<double>(weights.data(), weights.data(), length, product(step.matrix(), weights.matrix()).data(),
                      weights.size());
  }
}

// Of a convex form, the entries that keep one sign along an axis, but not at all its vertices. Each is given as a
// function that is positive, in units of its range, less a margin.
std::optional<Tensor> entriesThatChangeSign(const TensorProduct& convex, Index axis) {
  const Tensor entries = unfold(convex.core, axis);
  const Tensor& weights = convex.axes[axis].values();
  std::vector<double> found;
  for (Index column = 0; column < entries.cols(); ++column) {
    const Tensor vertices = Tensor::copyOf(entries.matrix().block(0, column, entries.rows(), 1));
    const Tensor entry = product(weights.matrix(), vertices.matrix());
    const double sign = entry.data()[0] < 0 ? -1 : 1;
    const auto withSign = [sign](double value) { return sign * value; };
    const double least = sign * std::ranges::min(entry.values(), {}, withSign);
    const double range = sign * std::ranges::max(entry.values(), {}, withSign) - least;
    if (least < clearOfZero * range || sign * std::ranges::min(vertices.values(), {}, withSign) >= signMargin * least)
      continue;
    for (const double value : entry.values()) found.push_back((sign * value - signMargin * least) / range);
  }
  if (found.empty()) return std::nullopt;
  return Tensor::copyOf({found.data(), std::ssize(found) / weights.rows(), weights.rows()});
}

// Replaces an axis's functions by weights of the same span.
void express(TensorProduct& function, Index axis, Tensor weights, ThreadPool& pool) {
  Splines& own = function.axes[axis];
  enclose(weights, own.knots(), finalMargin);
  const Tensor mix = coordinatesIn(weights, own.values().transposed());
  function.core = modeProduct(function.core, mix.matrix().transposed(), axis, pool);
  own = Splines(own.knots(), weights.transposed());
}

}  // namespace

TensorProduct convexForm(const TensorProduct& function, Hull hull, ThreadPool& pool) {
  TensorProduct convex = function;
  const Index axes = std::ssize(function.axes);
  for (Index index = 0; index < axes; ++index) {
    const Splines& axis = function.axes[index];
    if (axis.count() >= maxVertices)
      fail(ErrorKind::Value,
           {"Axis ", index, " has rank ", axis.count(), ", but a hull needs one below ", maxVertices, "."});
    const Tensor basis = affineBasis(axis);
    Tensor weights = hull == Hull::Snnn ? regularWeights(basis) : inscribedWeights(basis);
    if (hull == Hull::Cno && weights.rows() > 2) {
      enclose(weights, axis.knots(), startingMargin);
      shrink(weights, axis.knots());
    }
    express(convex, index, std::move(weights), pool);
  }
  // The least simplex may put a vertex where a gain has the wrong sign, and no controller could then serve them all.
  for (Index index = 0; hull == Hull::Cno && index < axes; ++index) {
    const std::optional<Tensor> positive = entriesThatChangeSign(convex, index);
    if (!positive) continue;
    Tensor weights = convex.axes[index].values().transposed();
    enclose(weights, convex.axes[index].knots(), startingMargin);
    shrink(weights, convex.axes[index].knots(), positive);
    express(convex, index, std::move(weights), pool);
  }
  return convex;
}

}  // namespace modenet
