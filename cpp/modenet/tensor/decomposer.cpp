#include "modenet/tensor/decomposer.h"

#include <algorithm>
#include <cmath>

#include "modenet/kernels/elementwise.h"
#include "modenet/tensor/leading_spectrum.h"

namespace modenet {
namespace {

// The largest entry is made positive; among entries that tie to within rounding, the first.
void fixSigns(Tensor& vectors) {
  for (Index row = 0; row < vectors.rows(); ++row) {
    const std::span vector(vectors.row(row), vectors.cols());
    double largest = 0;
    for (const double value : vector) largest = std::abs(value) > std::abs(largest) * (1 + 1e-9) ? value : largest;
    if (largest < 0) scale(vector.data(), -1.0, vectors.cols());
  }
}

}  // namespace

void expandMode(Tucker& tucker, std::size_t k, ThreadPool& pool) {
  writeModeProduct(tucker.core, tucker.core, tucker.factors[k].matrix().transposed(), tucker.modes[k], pool);
}

void Decomposer::setRanks(Shape ranks) {
  options_.ranks = std::move(ranks);
  options_.tolerance.reset();
}

void Decomposer::truncate(Tucker& tucker, const Tensor& x) const {
  tucker.modes = options_.modes;
  tucker.factors.clear();
  tucker.singularValues.clear();
  double discarded = 0;
  for (std::size_t k = 0; k < tucker.modes.size(); ++k) {
    const Tensor& rest = k == 0 ? x : tucker.core;
    const auto choose = [&](const std::vector<double>& values) { return chooseRank(values, k, discarded); };
    const Index mode = tucker.modes[k];
    const bool isLong = !options_.wholeSpectra && !options_.ranks.empty() && !options_.tolerance &&
                        isLongMode(ModeLayout::of(rest.shape(), mode), options_.ranks[k]);
    Spectrum spectrum =
        isLong ? leadingSpectrum(rest, mode, options_.ranks[k], *pool_) : modeSvd(rest, mode, choose, *pool_);
    if (isLong) discarded += squaresOutside(rest, mode, spectrum.vectors, *pool_);
    for (std::size_t i = spectrum.vectors.rows(); i < spectrum.values.size(); ++i)
      discarded += spectrum.values[i] * spectrum.values[i];
    fixSigns(spectrum.vectors);
    writeModeProduct(tucker.core, rest, spectrum.vectors.matrix(), mode, *pool_);
    tucker.factors.push_back(std::move(spectrum.vectors));
    tucker.singularValues.push_back(std::move(spectrum.values));
  }
  tucker.relativeError = relative(discarded);
}

void Decomposer::improve(Tucker& tucker, const Tensor& x) {
  const bool narrows = tucker.factors[0].rows() <= tucker.factors[0].cols() / 2;
  for (std::size_t k = 0; k < tucker.modes.size(); ++k) {
    const Tensor& projected = narrows && k > 0 ? project(tucker, narrowed_, 1, k) : project(tucker, x, 0, k);
    tucker.factors[k] = leadingVectors(projected, tucker, k);
    if (k + 1 == tucker.modes.size()) {
      writeModeProduct(tucker.core, projected, tucker.factors[k].matrix(), tucker.modes[k], *pool_);
    } else if (narrows && k == 0) {
      writeModeProduct(narrowed_, x, tucker.factors[0].matrix(), tucker.modes[0], *pool_);
    }
  }
}

Tucker Decomposer::iterate(Tensor x) {
  Tucker tucker{Tensor(x.shape())};
  truncate(tucker, x);
  for (Index sweep = 0; sweep < options_.iterations.value_or(0); ++sweep) {
    const double before = squaredNorm(tucker.core.data(), tucker.core.size());
    improve(tucker, x);
    if (squaredNorm(tucker.core.data(), tucker.core.size()) - before <= 1e-15 * squares_) break;
  }
  Tensor& residual = expand(tucker);
  addScaled(residual.data(), residual.data(), -1.0, x.data(), x.size());
  tucker.relativeError = relative(squaredNorm(residual.data(), residual.size()));
  project(tucker, x);
  return tucker;
}

Tensor& Decomposer::expand(Tucker& tucker) const {
  for (std::size_t k = tucker.modes.size(); k-- > 0;) expandMode(tucker, k, *pool_);
  return tucker.core;
}

const Tensor& Decomposer::project(Tucker& tucker, const Tensor& x, std::size_t first,
                                  std::optional<std::size_t> skipped) const {
  const Tensor* projected = &x;
  for (std::size_t k = tucker.modes.size(); k-- > first;) {
    if (k == skipped) continue;
    writeModeProduct(tucker.core, *projected, tucker.factors[k].matrix(), tucker.modes[k], *pool_);
    projected = &tucker.core;
  }
  return *projected;
}

void Decomposer::makeCanonical(Tucker& tucker) const {
  for (std::size_t k = 0; k < tucker.modes.size(); ++k) {
    const Tensor rotation = leadingVectors(tucker.core, tucker, k);
    Tensor factor = product(rotation.matrix(), tucker.factors[k].matrix());
    fixSigns(factor);
    const Tensor signedRotation = product(factor.matrix(), tucker.factors[k].matrix().transposed());
    writeModeProduct(tucker.core, tucker.core, signedRotation.matrix(), tucker.modes[k], *pool_);
    tucker.factors[k] = std::move(factor);
  }
}

double Decomposer::relative(double squares) const { return squares_ > 0 ? std::sqrt(squares / squares_) : 0; }

Tensor Decomposer::leadingVectors(const Tensor& x, const Tucker& tucker, std::size_t k) const {
  const Index rank = tucker.factors[k].rows();
  return modeSvd(x, tucker.modes[k], [rank](const std::vector<double>&) { return rank; }, *pool_).vectors;
}

Index Decomposer::chooseRank(const std::vector<double>& values, std::size_t k, double discarded) const {
  if (!options_.ranks.empty() && !options_.tolerance) return options_.ranks[k];
  Index rank = std::ssize(values);
  if (const double tolerance = options_.tolerance.value_or(0); tolerance > 0) {
    // Each mode may spend an equal share of what is left, less a margin for rounding.
    const double allowed = std::max(0.0, tolerance * (1 - 1e-7) - roundingLevel);
    double budget = (allowed * allowed * squares_ - discarded) / static_cast<double>(options_.modes.size() - k);
    for (; rank > 1 && values[rank - 1] * values[rank - 1] <= budget; --rank)
      budget -= values[rank - 1] * values[rank - 1];
  } else {
    while (rank > 1 && values[rank - 1] <= roundingLevel * values[0]) --rank;
  }
  return options_.ranks.empty() ? rank : std::min(rank, options_.ranks[k]);
}

}  // namespace modenet
