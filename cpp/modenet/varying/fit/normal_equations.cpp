#include "modenet/varying/fit/normal_equations.h"

#include <algorithm>
#include <utility>

#include "modenet/core/set_up.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {
namespace {

// So many sites go through the products together: enough to fill their depth, few enough to stay in cache.
constexpr Index maxSites = 72;
// Some tens of milliseconds, after which a fit may pause.
constexpr double maxMultiplyAdds = 1e8;

Index pairIndex(Index row, Index col) { return row * (row + 1) / 2 + col; }

}  // namespace

MODENET_SET_UP NormalEquations::NormalEquations(const Problem& problem)
    : problem_(&problem), sums_({problem.unknowns.size() + 1, problem.unknowns.size() + 1}) {
  const Unknowns& unknowns = problem.unknowns;
  if (unknowns.axisCount() == 0) return;
  for (const Unknowns::Block& block : unknowns.blocks()) {
    for (Index i = 0; i < block.directions; ++i)
      runs_.push_back({block.offset + i * block.coefficients, block.firstCoefficient, block.coefficients});
  }
  runs_.push_back({unknowns.size(), unknowns.coefficientCount(), 1});
  grams_ = Tensor({pairIndex(std::ssize(runs_), 0), maxSites});
  coefficients_ = Tensor({unknowns.coefficientCount() + 1, maxSites});
  std::fill_n(coefficients_.row(unknowns.coefficientCount()), maxSites, 1.0);
}

void NormalEquations::clear() { std::ranges::fill(sums_.values(), 0.0); }

Index NormalEquations::add(const double* theta, const Sites& sites, Index first, std::vector<SiteProbe>& probes,
                           ThreadPool& pool) {
  if (runs_.empty()) {
    addScaled(sums_.data(), sums_.data(), 1.0, probes[0].gram(theta, sites[first]).data(), sums_.size());
    return 1;
  }
  const auto weights = static_cast<double>(problem_->unknowns.weightCount());
  const double rowCost = weights * weights * static_cast<double>(problem_->architecture->output().size());
  Index count = 0;
  for (double cost = 0; count < maxSites && first + count < std::ssize(sites) && cost < maxMultiplyAdds; ++count) {
    cost += rowCost * static_cast<double>(sites[first + count].count);
  }
  pool.forEach(std::ssize(probes), [&](Index share, int) {
    // Neighbouring sites share cache lines, so each thread takes one run of them.
    const Selection own = Selection{0, count}.share(share, std::ssize(probes));
    for (Index site = own.first; site < own.first + own.count; ++site) {
      const Tensor& gram = probes[share].gram(theta, sites[first + site]);
      double* to = grams_.data() + site;
      for (Index row = 0; row < gram.rows(); ++row) {
        const double* from = gram.row(row);
        for (Index col = 0; col <= row; ++col, to += maxSites) *to = from[col];
      }
      to = coefficients_.data() + site;
      for (const double coefficient : probes[share].coefficients()) *std::exchange(to, to + maxSites) = coefficient;
    }
  });
  scratch_.resize(pool.threads());
  const Index directions = std::ssize(runs_);
  // The longest rows go first, so that the threads finish together.
  pool.forEachOfCost(directions, static_cast<double>(sums_.size()) * static_cast<double>(count),
                     [&](Index task, int thread) { addDirection(directions - 1 - task, count, scratch_[thread]); });
  return count;
}

void NormalEquations::addDirection(Index direction, Index sites, Tensor& scratch) {
  if (scratch.size() == 0) scratch = Tensor(coefficients_.shape());
  const Run& rows = runs_[direction];
  const MatrixView<const double> coefficients = coefficients_.matrix();
  for (Index other = 0; other <= direction; ++other) {
    const Run& cols = runs_[other];
    const MatrixView<double> weighted = scratch.matrix().block(0, 0, cols.length, sites);
    scaleColumns(weighted, coefficients.block(cols.firstCoefficient, 0, cols.length, sites),
                 grams_.row(pairIndex(direction, other)));
    multiply(sums_.matrix().block(rows.offset, cols.offset, rows.length, cols.length),
             coefficients.block(rows.firstCoefficient, 0, rows.length, sites), weighted.transposed(), Write::Add);
  }
}

}  // namespace modenet
