#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "modenet/linalg/tensor.h"

namespace modenet {

// Refuses knots that are not finite and strictly rising, or too many.
void requireKnots(std::span<const double> knots, std::string_view name);

// Several functions of one variable: the not-a-knot cubic splines through values at shared knots.
// One, two and three knots give a constant, a line and a parabola.
class Splines {
 public:
  // `values` is [knots, functions].
  Splines(std::vector<double> knots, Tensor values);

  // The functions that are 1 at one knot and 0 at the others. Every spline is a combination of them.
  static Splines cardinal(std::vector<double> knots);

  [[nodiscard]] const std::vector<double>& knots() const { return knots_; }
  [[nodiscard]] const Tensor& values() const { return values_; }
  [[nodiscard]] Index count() const { return values_.cols(); }

  // Writes each function's value, or its first or second derivative. Past the outer knots they run straight on.
  void evaluate(double at, double* out, int derivative = 0) const;

  // [points, functions]
  [[nodiscard]] Tensor sample(std::span<const double> points) const;

  // The integrals of the products of each two functions, or of their derivatives: [functions, functions].
  [[nodiscard]] Tensor innerProducts(int derivative = 0) const;

  // Each function's exact minimum, between the knots too.
  [[nodiscard]] std::vector<double> minima() const;

 private:
  void solveSlopes();

  std::vector<double> knots_;
  Tensor values_;
  Tensor slopes_;
};

}  // namespace modenet
