#include "modenet/varying/fit/least_squares_fit.h"

#include <algorithm>
#include <utility>

#include "modenet/kernels/elementwise.h"

namespace modenet {
namespace {

// The scaled data is float32, so its own rounding is a squared error of about this size.
constexpr double roundingLoss = 1e-13;

// Ten iterations that lower the loss by less than this share would not change a prediction noticeably.
constexpr double leastChange = 0.01;

// Each correction takes two more passes over the rows, with no pause between. This many multiply-adds are some tens of
// milliseconds.
constexpr double costOfCorrections = 6e7;
// Finding the weights at a site takes about as long as so many.
constexpr double costOfSite = 8000;

// On the diagonal, this keeps an unknown where it is.
constexpr double holdingCurvature = 1e12;

// A little of the damping is plain, which keeps the system regular when all the terms of some function have vanished.
constexpr double plainDampingShare = 1e-6;

LevenbergMarquardt::Options solverOptions(const Problem& problem, const Sites& sites,
                                          const SiteFit::Settings& settings) {
  LevenbergMarquardt::Options options{.maxIterations = settings.iterations,
                                      .lossTolerance = std::max(roundingLoss, settings.lossTolerance),
                                      .changeTolerance = leastChange};
  // A single network is only a start for a later fit, and is not worth correcting.
  const double passCost = problem.architecture->forwardCost() * static_cast<double>(rowCount(sites)) +
                          costOfSite * static_cast<double>(sites.size());
  const double affordable = problem.unknowns.axisCount() > 0 ? costOfCorrections / passCost : 0;
  options.maxCorrections = std::min(options.maxCorrections, static_cast<Index>(affordable));
  return options;
}

Sites withMidpoints(Sites sites, const Midpoints* midpoints) {
  if (midpoints != nullptr) sites.insert(sites.end(), midpoints->sites().begin(), midpoints->sites().end());
  return sites;
}

}  // namespace

LeastSquaresFit::LeastSquaresFit(const Problem& problem, Sites sites, std::vector<double> theta,
                                 const Settings& settings, ThreadPool& pool)
    : SiteFit(problem, withMidpoints(std::move(sites), settings.midpoints), std::move(theta), settings, pool),
      solver_(*this, start_, solverOptions(problem, sites_, settings), pool),
      equations_(problem),
      gradient_(problem.unknowns.size()),
      outputSlopes_(solver_.options().maxCorrections > 0 ? problem.table->targets.size() : 0) {}

double LeastSquaresFit::fraction() const {
  return static_cast<double>(solver_.summary().iterations) / static_cast<double>(settings_.iterations);
}

double LeastSquaresFit::loss(const double* theta) {
  return meanLoss(probes_, theta, sites_, *pool_, outputSlopes_.empty() ? nullptr : outputSlopes_.data());
}

const Tensor* LeastSquaresFit::linearize(const double* theta) {
  if (sitesAdded_ == 0) {
    equations_.clear();
    if (settings_.midpoints != nullptr) settings_.midpoints->refresh(theta, probes_, *pool_);
  }
  sitesAdded_ += equations_.add(theta, sites_, sitesAdded_, probes_, *pool_);
  if (sitesAdded_ < std::ssize(sites_)) return nullptr;
  sitesAdded_ = 0;
  return &equations_.sums();
}

void LeastSquaresFit::regularize(const State& state, double* slope, const MatrixView<double>& system) {
  strength_ = strengthAt(state.theta, state.loss);
  // The first step moves the last layer's core alone. That is a linear problem, and mends most of what truncation did.
  const Unknowns::Block& head = problem_->unknowns.core(problem_->unknowns.layerCount() - 1);
  const auto isHeld = [&](Index i) {
    return state.iteration == 0 && (i < head.offset || i >= head.offset + head.directions * head.coefficients);
  };
  for (Index i = 0; i < system.rows; ++i) {
    slope[i] += settings_.pull * (state.theta[i] - start_[i]);
    system(i, i) += settings_.pull + (isHeld(i) ? holdingCurvature : 0) + plainDampingShare * state.damping;
  }
  penalty_.addForms(state.theta, strength_, slope, nullptr);
  penalty_.addForms(state.theta, {strength_.size + state.damping, strength_.roughness}, nullptr, &system);
}

double LeastSquaresFit::penalty(const double* theta) const {
  double distance = 0;
  for (std::size_t i = 0; i < start_.size(); ++i) distance += (theta[i] - start_[i]) * (theta[i] - start_[i]);
  return penalty_.value(theta, strength_) + settings_.pull * distance;
}

void LeastSquaresFit::pullBack(const double* theta, double* result) {
  gradient_.clear();
  sumGradients(probes_, theta, sites_, *pool_, gradient_, outputSlopes_.data());
  // That is the gradient of ‖e‖², which is twice Jᵀ·e.
  std::copy_n(gradient_.total(0, gradient_.size()), gradient_.size(), result);
  scale(result, 0.5, gradient_.size());
}

}  // namespace modenet
