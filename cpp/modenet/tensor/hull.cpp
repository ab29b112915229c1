#include "modenet/tensor/hull.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/lq.h"

// Functions are the rows of a matrix here, by their values at the knots or at finer points.
namespace modenet {
namespace {

constexpr Index maxVertices = 32;

// Orthogonal functions of mean square 1 that span these and the constant. The first is the constant 1.
Tensor affineBasis(const Splines& axis) {
  const Index knots = std::ssize(axis.knots());
  const Tensor functions = axis.values().transposed();
  Tensor constant({1, knots});
  std::ranges::fill(constant.values(), 1.0);
  const Tensor shares = fitRows(functions, constant);
  Tensor missing = product(shares.matrix(), functions.matrix());
  addScaled(missing.data(), missing.data(), -1.0, constant.data(), knots);
  const bool spansConstant = squaredNorm(missing.data(), knots) < 1e-20 * static_cast<double>(knots);
  const auto magnitude = [](double share) { return std::abs(share); };
  const Index replaced =
      spansConstant ? std::ranges::max_element(shares.values(), {}, magnitude) - shares.values().begin() : -1;

  Tensor basis({functions.rows() + (spansConstant ? 0 : 1), knots});
  double* next = std::copy_n(constant.data(), knots, basis.data());
  for (Index i = 0; i < functions.rows(); ++i) next = i == replaced ? next : std::copy_n(functions.row(i), knots, next);
  orthonormalizeRows(basis.matrix());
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
  Tensor residuals = points;
  Tensor vertices({k, k});
  for (Index vertex = 0; vertex < k; ++vertex) {
    Index farthest = 0;
    for (Index i = 1; i < points.rows(); ++i) {
      if (squaredNorm(residuals.row(i), k) > squaredNorm(residuals.row(farthest), k) * (1 + 1e-9)) farthest = i;
    }
    std::copy_n(points.row(farthest), k, vertices.row(vertex));
    const std::vector<double> direction(residuals.row(farthest), residuals.row(farthest) + k);
    for (Index i = 0; i < points.rows(); ++i) {
      const double along = dot<double>(residuals.row(i), direction.data(), k) / squaredNorm(direction.data(), k);
      addScaled(residuals.row(i), residuals.row(i), -along, direction.data(), k);
    }
  }
  return fitRows(vertices, points).transposed();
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
Tensor shrinkingStep(const Tensor& fine, double mu, ThreadPool& pool) {
  const Index k = fine.rows();
  Tensor step({k, k});
  std::vector<Tensor> inverses;
  Tensor inverseSum = Tensor::zeros({k, k});
  Tensor stepSum = Tensor::zeros({1, k});
  for (Index i = 0; i < k; ++i) {
    Tensor ratios = fine;
    Tensor gradient = Tensor::zeros({1, k});
    for (Index j = 0; j < k; ++j) {
      for (Index p = 0; p < fine.cols(); ++p) gradient.data()[j] += mu * (ratios.row(j)[p] /= fine.row(i)[p]);
    }
    gradient.data()[i] += 1;
    Tensor hessian = product(ratios.matrix(), ratios.matrix().transposed());
    Tensor& inverse = inverses.emplace_back(Tensor::identity(k));
    addScaled<double>(hessian.data(), inverse.data(), mu, hessian.data(), k * k);
    if (!factorCholesky(hessian.matrix(), pool)) return Tensor::zeros({k, k});
    for (Index j = 0; j < k; ++j) solveCholesky(hessian.matrix(), inverse.row(j));
    std::copy_n(product(gradient.matrix(), inverse.matrix()).data(), k, step.row(i));
    addScaled<double>(inverseSum.data(), inverseSum.data(), 1, inverse.data(), k * k);
    addScaled<double>(stepSum.data(), stepSum.data(), 1, step.row(i), k);
  }
  // The Lagrange multiplier that makes the rows of D sum to zero.
  if (!factorCholesky(inverseSum.matrix(), pool)) return Tensor::zeros({k, k});
  solveCholesky(inverseSum.matrix(), stepSum.data());
  for (Index i = 0; i < k; ++i)
    addScaled<double>(step.row(i), step.row(i), -1, product(stepSum.matrix(), inverses[i].matrix()).data(), k);
  return step;
}

// An interior-point method for the smallest simplex around the curve, which it checks between the knots too.
void shrink(Tensor& weights, const std::vector<double>& knots, ThreadPool& pool) {
  const Index perInterval = divideRoundingUp(256, std::ssize(knots));
  std::vector<double> points{knots.back()};
  for (Index i = 0; i < (std::ssize(knots) - 1) * perInterval; ++i) {
    const Index left = i / perInterval;
    points.push_back(std::lerp(knots[left], knots[left + 1],
                               static_cast<double>(i % perInterval) / static_cast<double>(perInterval)));
  }
  Tensor fine = Splines(knots, weights.transposed()).sample(points).transposed();
  double mu = 0.3 / static_cast<double>(points.size());
  for (int iteration = 0; iteration < 160; ++iteration, mu *= 0.93) {
    const Tensor step = shrinkingStep(fine, mu, pool);
    const Tensor change = product(step.matrix(), fine.matrix());
    double length = std::min(1.0, 0.5 / std::sqrt(squaredNorm(step.data(), step.size())));
    for (Index i = 0; i < fine.size(); ++i) {
      if (change.data()[i] < 0) length = std::min(length, -0.7 * fine.data()[i] / change.data()[i]);
    }
    addScaled(fine.data(), fine.data(), length, change.data(), fine.size());
    addScaled<double>(weights.data(), weights.data(), length, product(step.matrix(), weights.matrix()).data(),
                      weights.size());
  }
}

}  // namespace

TensorProduct convexForm(const TensorProduct& function, Hull hull, ThreadPool& pool) {
  TensorProduct convex{{}, function.core};
  for (const Splines& axis : function.axes) {
    if (axis.count() >= maxVertices) {
      fail(ErrorKind::Value, {"Axis ", convex.axes.size(), " has rank ", axis.count(), ", but a hull needs one below ",
                              maxVertices, "."});
    }
    const Tensor basis = affineBasis(axis);
    Tensor weights = hull == Hull::Snnn ? regularWeights(basis) : inscribedWeights(basis);
    if (hull == Hull::Cno && weights.rows() > 2) {
      enclose(weights, axis.knots(), 0.02);
      shrink(weights, axis.knots(), pool);
    }
    // The margin keeps a weight from rounding to below zero.
    enclose(weights, axis.knots(), 1e-14);
    const Tensor mix = fitRows(weights, axis.values().transposed());
    convex.core = modeProduct(convex.core, mix.matrix().transposed(), std::ssize(convex.axes), pool);
    convex.axes.emplace_back(axis.knots(), weights.transposed());
  }
  return convex;
}

}  // namespace modenet
