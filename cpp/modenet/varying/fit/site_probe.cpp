#include "modenet/varying/fit/site_probe.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "modenet/core/set_up.h"
#include "modenet/kernels/copy.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/linalg/gram.h"
#include "modenet/network/loss.h"

namespace modenet {

MODENET_SET_UP SiteProbe::SiteProbe(const Problem& problem)
    : problem_(&problem),
      pass_(problem.architecture->footprint(), problem.architecture->blockCapacity()),
      input_(pass_.capacity() * problem.architecture->input().size()),
      outputGradient_(pass_.capacity() * problem.architecture->output().size()),
      slopes_(problem.unknowns.directionCount()) {}

template <typename Use>
void SiteProbe::forEachBlock(const double* theta, const Site& site, bool withSensitivity, const Use& use) {
  const Table& table = *problem_->table;
  problem_->unknowns.moveTo(frame_, theta, table.point(site.point), withSensitivity);
  const Index size = problem_->architecture->input().size();
  for (Index first = site.first, end = site.first + site.count; first < end; first += pass_.capacity()) {
    const Index count = std::min(pass_.capacity(), end - first);
    const MatrixView<double> lines = sampleIn(input_.data(), problem_->architecture->input(), 0, count);
    for (Index line = 0; line < lines.rows; ++line) {
      const float* from = &table.inputs[first * size + line * lines.cols];
      double* to = &lines(line, 0);
      for (Index s = 0; s < count; ++s, from += size) to = std::copy_n(from, lines.cols, to);
    }
    use(pass_.forward(problem_->architecture->body(), {count, frame_.directions.data()}, input_.data()), first, count);
  }
}

double SiteProbe::score(const double* outputs, Index first, Index count) {
  const Index size = problem_->architecture->output().size();
  const Table& table = *problem_->table;
  const float* targets = &table.targets[first * table.layout.outputs];
  const float* weights = &table.weights[first * table.layout.outputs];
  double* gradient = outputGradient_.data();
  double total = 0;
  if (problem_->architecture->spec().classifies) {
    for (Index s = 0; s < count; ++s, outputs += size, gradient += size) {
      const auto label = static_cast<std::int32_t>(targets[s]);
      total += weights[s] * crossEntropy<double>({outputs, 1, size}, {&label}, gradient);
      scale<double>(gradient, weights[s], size);
    }
    return total;
  }
  const double share = 1 / static_cast<double>(size);
  for (Index i = 0; i < count * size; ++i) {
    const double error = outputs[i] - targets[i];
    gradient[i] = 2 * share * weights[i] * error;
    total += gradient[i] * error;
  }
  return total / 2;
}

void SiteProbe::predict(const double* theta, const Site& site, double* to) {
  const Index size = problem_->architecture->output().size();
  forEachBlock(theta, site, false,
               [&](const double* outputs, Index, Index count) { to = std::copy_n(outputs, count * size, to); });
}

double SiteProbe::loss(const double* theta, const Site& site, double* slopes) {
  const Index size = problem_->architecture->output().size();
  double total = 0;
  forEachBlock(theta, site, false, [&](const double* outputs, Index first, Index count) {
    total += score(outputs, first, count);
    if (slopes != nullptr) std::copy_n(outputGradient_.data(), count * size, slopes + first * size);
  });
  return total;
}

double SiteProbe::addGradient(const double* theta, const Site& site, double* gradient, const double* slopes) {
  const Index size = problem_->architecture->output().size();
  double total = 0;
  forEachBlock(theta, site, true, [&](const double* outputs, Index first, Index count) {
    total += score(outputs, first, count);
    if (slopes != nullptr) std::copy_n(slopes + first * size, count * size, outputGradient_.data());
    pass_.backward(outputGradient_.data(), {slopes_.data(), first == site.first ? Write::Replace : Write::Add});
  });
  const Unknowns& unknowns = problem_->unknowns;
  const Index weights = unknowns.weightCount();
  if (unknowns.axisCount() > 0) {
    multiply<double>({&slopes_[weights], frame_.sensitivity.rows(), 1}, frame_.sensitivity.matrix(),
                     {slopes_.data(), weights, 1});
  }
  for (const Unknowns::Block& block : unknowns.blocks()) {
    multiply<double>(block.in(gradient), {&slopes_[block.firstDirection], block.directions, 1},
                     {&frame_.coefficients[block.firstCoefficient], 1, block.coefficients}, Write::Add);
  }
  return total;
}

const Tensor& SiteProbe::gram(const double* theta, const Site& site) {
  const Index weights = problem_->unknowns.weightCount();
  const Index directions = problem_->unknowns.directionCount();
  const Index outputCount = problem_->architecture->output().size();
  if (gram_.size() == 0) {
    jacobian_ = Tensor({pass_.capacity(), weights + 1});
    weightGram_ = Tensor({weights + 1, weights + 1});
    gram_ = Tensor({directions + 1, directions + 1});
  }
  std::ranges::fill(weightGram_.values(), 0.0);
  const Table& table = *problem_->table;
  forEachBlock(theta, site, true, [&](const double* outputs, Index first, Index count) {
    const MatrixView<double> rows = jacobian_.matrix().block(0, 0, count, weights + 1);
    for (Index output = 0; output < outputCount; ++output) {
      std::fill_n(outputGradient_.data(), count * outputCount, 0.0);
      for (Index s = 0, i = output; s < count; ++s, i += outputCount) {
        outputGradient_[i] = std::sqrt(table.weights[first * outputCount + i] / static_cast<double>(outputCount));
        rows(s, weights) = outputGradient_[i] * (outputs[i] - table.targets[first * outputCount + i]);
      }
      pass_.backward(outputGradient_.data(), {.values = rows.data, .sampleStride = rows.rowStride});
      addGram(weightGram_.matrix(), rows.transposed());
    }
  });
  if (directions == weights) return weightGram_;

  // A weighting function's column of J is a combination of the weights' columns.
  const MatrixView<double> small = weightGram_.matrix();
  const MatrixView<double> large = gram_.matrix();
  const MatrixView<const double> sensitivity = frame_.sensitivity.matrix();
  const Index functions = directions - weights;
  mirrorLowerTriangle(small);
  copyMatrix(large.block(0, 0, weights, weights), small.block(0, 0, weights, weights));
  multiply(large.block(weights, 0, functions, weights), sensitivity, small.block(0, 0, weights, weights));
  copyMatrix(large.block(directions, 0, 1, weights), small.block(weights, 0, 1, weights));
  multiply(large.block(weights, weights, functions + 1, functions), large.block(weights, 0, functions + 1, weights),
           sensitivity.transposed());
  large(directions, directions) = small(weights, weights);
  return gram_;
}

double meanLoss(std::vector<SiteProbe>& probes, const double* theta, const Sites& sites, ThreadPool& pool,
                double* slopes) {
  std::array<double, ThreadPool::maxThreads> totals{};
  pool.forEach(std::ssize(probes), [&](Index share, int) {
    double total = 0;
    for (Index i = share; i < std::ssize(sites); i += std::ssize(probes))
      total += probes[share].loss(theta, sites[i], slopes);
    totals[share] = total;
  });
  for (std::size_t share = 1; share < probes.size(); ++share) totals[0] += totals[share];
  return totals[0] / static_cast<double>(rowCount(sites));
}

double sumGradients(std::vector<SiteProbe>& probes, const double* theta, std::span<const Site> sites, ThreadPool& pool,
                    GradientSum<double>& sum, const double* slopes) {
  const Index shares = std::min(std::ssize(sites), std::ssize(probes));
  std::array<double, ThreadPool::maxThreads> losses{};
  sum.reserve(shares);
  sum.add(pool, shares, INFINITY, [&](Index share, double* gradient, Write write) {
    if (write == Write::Replace) std::fill_n(gradient, sum.size(), 0.0);
    for (Index i = share; i < std::ssize(sites); i += shares)
      losses[share] += probes[share].addGradient(theta, sites[i], gradient, slopes);
  });
  for (Index share = 1; share < shares; ++share) losses[0] += losses[share];
  return losses[0];
}

MODENET_SET_UP std::vector<SiteProbe> probesFor(const Problem& problem, const Sites& sites, const ThreadPool& pool) {
  std::vector<SiteProbe> probes;
  const Index count = pool.threadsFor(2 * problem.architecture->forwardCost() * static_cast<double>(rowCount(sites)));
  while (std::ssize(probes) < count) probes.emplace_back(problem);
  return probes;
}

}  // namespace modenet
