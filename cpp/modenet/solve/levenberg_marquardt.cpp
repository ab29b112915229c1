#include "modenet/solve/levenberg_marquardt.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/linalg/cholesky.h"

namespace modenet {
namespace {

// Any less damping would be lost in rounding, and would take many failed steps to rise again.
constexpr double lowestDamping = 1e-15;

// This share of each diagonal entry is added to it, so that rounding cannot make a singular system indefinite.
constexpr double diagonalLift = 1e-13;

// A step's gain is its decrease, as a share of the one that the linear model promised. These are the usual limits.
constexpr double goodGain = 0.75;
constexpr double fairGain = 0.25;

// The damping falls while the linear model holds, and rises fast when a step is refused.
double dampingFactor(double gain) { return gain > goodGain ? 0.33 : gain > fairGain ? 0.8 : gain > 0 ? 1.5 : 4; }

}  // namespace

void LevenbergMarquardt::Options::validate() const {
  requireValue(maxIterations >= 1, "maxIterations", static_cast<double>(maxIterations), "at least 1");
  requireValue(changeWindow >= 1, "changeWindow", static_cast<double>(changeWindow), "at least 1");
  requireValue(maxCorrections >= 0, "maxCorrections", static_cast<double>(maxCorrections), "at least 0");
  requireValue(initialDamping > 0 && initialDamping <= maxDamping, "initialDamping", initialDamping,
               "positive and at most maxDamping");
}

LevenbergMarquardt::LevenbergMarquardt(LeastSquaresProblem& problem, std::vector<double> theta, const Options& options,
                                       ThreadPool& pool)
    : problem_(&problem),
      theta_(std::move(theta)),
      options_(options),
      pool_(&pool),
      system_({std::ssize(theta_), std::ssize(theta_)}),
      damping_(options.initialDamping) {
  options.validate();
}

const LevenbergMarquardt::Summary& LevenbergMarquardt::solve() {
  while (!finished()) step();
  return summary_;
}

void LevenbergMarquardt::step() {
  if (sums_ == nullptr) {
    sums_ = problem_->linearize(theta_.data());
    return;
  }
  const Index size = std::ssize(theta_);
  summary_.loss = sums_->row(size)[size] / problem_->rows();
  const std::vector<double> slope = buildSystem();
  const double gain = factorCholesky(system_.matrix(), *pool_) ? move(slope) : 0;
  if (gain > 0) sums_ = nullptr;
  damping_ = std::max(lowestDamping, damping_ * dampingFactor(gain));
  ++summary_.iterations;
  summary_.stop = reasonToStop();
}

LevenbergMarquardt::Stop LevenbergMarquardt::reasonToStop() {
  const double loss = summary_.loss;
  if (loss < options_.lossTolerance) return Stop::SmallLoss;
  if (summary_.iterations % options_.changeWindow == 0 &&
      std::abs(std::exchange(lossAtCheck_, loss) - loss) < options_.changeTolerance * loss)
    return Stop::SmallChange;
  if (damping_ > options_.maxDamping) return Stop::NoDescent;
  return summary_.iterations >= options_.maxIterations ? Stop::MaxIterations : Stop::NotYet;
}

// Writes the damped system, and returns half the gradient.
std::vector<double> LevenbergMarquardt::buildSystem() {
  const Index size = std::ssize(theta_);
  const double perRow = 1 / problem_->rows();
  std::vector<double> slope(size);
  const MatrixView<double> system = system_.matrix();
  for (Index i = 0; i < size; ++i) {
    slope[i] = sums_->row(size)[i] * perRow;
    std::fill_n(&system(i, 0), i + 1, 0.0);
    addScaled(&system(i, 0), &system(i, 0), perRow, sums_->row(i), i + 1);
    system(i, i) *= 1 + diagonalLift;
  }
  problem_->regularize({theta_.data(), summary_.loss, damping_, summary_.iterations}, slope.data(), system);
  return slope;
}

// Tries the step and its corrections, and takes the best. Returns its gain, or 0 if none lowers the objective.
double LevenbergMarquardt::move(const std::vector<double>& slope) {
  const Index size = std::ssize(theta_);
  const double before = summary_.loss + problem_->penalty(theta_.data());
  double promised = 0;
  double bestGain = 0;
  double lastLoss = HUGE_VAL;
  std::vector<double> best = theta_;
  std::vector<double> next;
  for (Index round = 0; round <= options_.maxCorrections && bestGain <= goodGain; ++round) {
    next = round == 0 ? std::vector<double>(size) : missedBy(next);
    addScaled(next.data(), next.data(), 1.0, slope.data(), size);
    solveCholesky(system_.matrix(), next.data());
    if (round == 0) promised = dot(slope.data(), next.data(), size);
    addScaled(next.data(), theta_.data(), -1.0, next.data(), size);
    const double loss = problem_->loss(next.data());
    if (const double gain = (before - loss - problem_->penalty(next.data())) / promised; gain > bestGain) {
      bestGain = gain;
      best = next;
      summary_.loss = loss;
    }
    if (!(loss < std::exchange(lastLoss, loss))) break;
  }
  theta_ = std::move(best);
  return bestGain;
}

// Jᵀ·(e(next) − e − J·(next − θ)) / rows: what the linear model missed, as a slope.
std::vector<double> LevenbergMarquardt::missedBy(const std::vector<double>& next) {
  const Index size = std::ssize(theta_);
  std::vector<double> missed(size);
  problem_->pullBack(theta_.data(), missed.data());
  std::vector<double> change(size);
  addScaled(change.data(), next.data(), -1.0, theta_.data(), size);
  for (Index i = 0; i < size; ++i) {
    missed[i] -= sums_->row(size)[i] + dot<double>(sums_->row(i), change.data(), i + 1);
    addScaled(missed.data(), missed.data(), -change[i], sums_->row(i), i);
  }
  scale(missed.data(), 1 / problem_->rows(), size);
  return missed;
}

}  // namespace modenet
