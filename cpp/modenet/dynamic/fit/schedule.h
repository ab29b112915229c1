#pragma once

#include <span>
#include <vector>

#include "modenet/dynamic/record.h"
#include "modenet/scaling/transform.h"

namespace modenet::identification {

// How the weights of a fit depend on the parameters: as polynomials, whose terms are products of Legendre's. A cubic
// spline holds each of those exactly.
class Schedule {
 public:
  static constexpr Index mostDegree = 3;

  // `ranks` bounds the number of each parameter's polynomials, or is empty. So may `knots` and `transforms` be, which
  // are then found from the records.
  Schedule(std::span<const Record> records, Index axes, const Shape& ranks, Grid knots,
           std::vector<Transform> transforms);

  [[nodiscard]] Index axes() const { return std::ssize(knots_); }
  [[nodiscard]] const Grid& knots() const { return knots_; }
  [[nodiscard]] const std::vector<Transform>& transforms() const { return transforms_; }
  // Each term's degree in each parameter. The constant comes first, and the others by their total degree.
  [[nodiscard]] const std::vector<Shape>& terms() const { return terms_; }
  // The number of terms of at most this total degree.
  [[nodiscard]] Index termsUpTo(Index degree) const;
  [[nodiscard]] Index degreeOf(Index term) const;
  // The highest degree in one parameter among the first terms.
  [[nodiscard]] Index degreeAlong(Index axis, Index terms) const;

  // The polynomials of one parameter, up to this degree.
  [[nodiscard]] Splines polynomials(Index axis, Index degree) const;
  // Writes each term's value at raw parameters.
  void evaluate(const double* point, double* values) const;

 private:
  void listTerms(const Shape& ranks);
  [[nodiscard]] double legendre(Index axis, Index degree, double place) const;

  Grid knots_;
  std::vector<Transform> transforms_;
  std::vector<Shape> terms_;
};

}  // namespace modenet::identification
