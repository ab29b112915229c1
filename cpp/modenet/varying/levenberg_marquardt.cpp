#include "modenet/varying/levenberg_marquardt.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/kernels/elementwise.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/network/runner.h"

namespace modenet {
namespace {

// The data is float32.
constexpr double lowestLoss = 1e-13;
constexpr double lowestDamping = 1e-15;
constexpr double highestDamping = 1e4;
constexpr Index iterationsBetweenChecks = 10;
constexpr double maxCorrections = 3;

// Of the decrease that the linear model promised.
constexpr double goodGain = 0.75;
constexpr double fairGain = 0.25;

}  // namespace

LevenbergMarquardt::LevenbergMarquardt(const Problem& problem, Sites sites, std::vector<double> theta,
                                       const SolverSettings& settings, ThreadPool& pool)
    : Solver(problem, std::move(sites), std::move(theta), settings, pool),
      equations_(problem),
      system_({problem.unknowns.size(), problem.unknowns.size()}),
      gradients_({std::ssize(probes_), problem.unknowns.size()}),
      outputSlopes_(problem.unknowns.axisCount() > 0 ? problem.table->targets.size() : 0) {
  if (settings.midpoints == nullptr) return;
  for (const Site& site : settings.midpoints->sites()) sites_.push_back(site);
}

// Jᵀ·(e(next) − e − J·(next − θ)), over the number of rows: what the linear model missed, as a gradient.
std::vector<double> LevenbergMarquardt::curvatureOf(const std::vector<double>& next) {
  const Index size = std::ssize(theta_);
  sumGradients(probes_, theta_.data(), sites_, *pool_, gradients_, outputSlopes_.data());
  const Tensor& sums = equations_.sums();
  std::vector<double> missed(size);
  std::vector<double> move(size);
  addScaled<double>(missed.data(), missed.data(), 0.5, gradients_.row(0), size);
  addScaled(move.data(), next.data(), -1.0, theta_.data(), size);
  for (Index i = 0; i < size; ++i) {
    missed[i] -= sums.row(size)[i] + dot<double>(sums.row(i), move.data(), i + 1);
    addScaled(missed.data(), missed.data(), -move[i], sums.row(i), i);
  }
  scale(missed.data(), 1 / static_cast<double>(rowCount(sites_)), size);
  return missed;
}

void LevenbergMarquardt::step() {
  if (sitesAdded_ < std::ssize(sites_)) {
    if (sitesAdded_ == 0) {
      equations_.clear();
      if (settings_.midpoints != nullptr) settings_.midpoints->refresh(theta_.data(), probes_, *pool_);
    }
    sitesAdded_ += equations_.add(theta_.data(), sites_, sitesAdded_, probes_, *pool_);
    return;
  }
  const Index size = std::ssize(theta_);
  loss_ = equations_.sums().row(size)[size] / static_cast<double>(rowCount(sites_));
  const Penalty::Strength strength = this->strength();
  const std::vector<double> slope = buildSystem(strength);
  const double gain = factorCholesky(system_.matrix(), *pool_) ? move(slope, strength) : 0;
  if (gain > 0) sitesAdded_ = 0;
  damping_ = std::max(lowestDamping, damping_ * (gain > goodGain ? 0.33 : gain > fairGain ? 0.8 : gain > 0 ? 1.5 : 4));

  fraction_ = static_cast<double>(++iterations_) / static_cast<double>(settings_.iterations);
  const bool stalled =
      iterations_ % iterationsBetweenChecks == 0 && std::abs(std::exchange(lossAtCheck_, loss_) - loss_) < 0.01 * loss_;
  if (stalled || damping_ > highestDamping || loss_ < lowestLoss) fraction_ = 1;
}

double LevenbergMarquardt::regularisation(const std::vector<double>& theta, Penalty::Strength strength) const {
  double distance = 0;
  for (std::size_t i = 0; i < theta.size(); ++i) distance += (theta[i] - start_[i]) * (theta[i] - start_[i]);
  return penalty_.value(theta.data(), strength) + settings_.pull * distance;
}

std::vector<double> LevenbergMarquardt::buildSystem(Penalty::Strength strength) {
  const Index size = std::ssize(theta_);
  const Tensor& sums = equations_.sums();
  const double perRow = 1 / static_cast<double>(rowCount(sites_));
  // The first step moves the last layer's core alone. That is a linear problem, and mends most of what truncation did.
  const Unknowns::Block& head = problem_->unknowns.core(problem_->unknowns.layerCount() - 1);
  const auto isHeld = [&](Index i) {
    return iterations_ == 0 && (i < head.offset || i >= head.offset + head.directions * head.coefficients);
  };

  std::vector<double> slope(size);
  const MatrixView<double> system = system_.matrix();
  for (Index i = 0; i < size; ++i) {
    slope[i] = sums.row(size)[i] * perRow + settings_.pull * (theta_[i] - start_[i]);
    std::fill_n(&system(i, 0), i + 1, 0.0);
    addScaled(&system(i, 0), &system(i, 0), perRow, sums.row(i), i + 1);
    // The two small terms keep the system regular when all the terms of some function have vanished.
    system(i, i) += settings_.pull + (isHeld(i) ? 1e12 : 0) + 1e-13 * system(i, i) + 1e-6 * damping_;
  }
  penalty_.addForms(theta_.data(), strength, slope.data(), nullptr);
  penalty_.addForms(theta_.data(), {strength.size + damping_, strength.roughness}, nullptr, &system);
  return slope;
}

// The valleys of a network's loss are narrow and curved, and a straight step soon leaves them. So the step is
// corrected for what the linear model missed, with the same factorization (geodesic acceleration, Transtrum and
// Sethna).
double LevenbergMarquardt::move(const std::vector<double>& slope, Penalty::Strength strength) {
  const Index size = std::ssize(theta_);
  const double before = loss_ + regularisation(theta_, strength);
  // Each correction takes two more passes over the rows, with no pause between.
  const double passCost = forwardCost(*problem_->architecture) * static_cast<double>(rowCount(sites_));
  const int corrections = outputSlopes_.empty() ? 0 : static_cast<int>(std::min(maxCorrections, 6e7 / passCost));
  double promised = 0;
  double bestGain = 0;
  double lastLoss = HUGE_VAL;
  std::vector<double> best = theta_;
  std::vector<double> next;
  for (int round = 0; round <= corrections && bestGain <= goodGain; ++round) {
    next = round == 0 ? std::vector<double>(size) : curvatureOf(next);
    addScaled(next.data(), next.data(), 1.0, slope.data(), size);
    solveCholesky(system_.matrix(), next.data());
    if (round == 0) promised = dot(slope.data(), next.data(), size);
    addScaled(next.data(), theta_.data(), -1.0, next.data(), size);
    const double loss =
        meanLoss(probes_, next.data(), sites_, *pool_, corrections > 0 ? outputSlopes_.data() : nullptr);
    if (const double gain = (before - loss - regularisation(next, strength)) / promised; gain > bestGain) {
      bestGain = gain;
      best = next;
      loss_ = loss;
    }
    if (!(loss < std::exchange(lastLoss, loss))) break;
  }
  theta_ = std::move(best);
  return bestGain;
}

}  // namespace modenet
