#include "modenet/varying/fit/stochastic_fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/solve/schedule.h"

namespace modenet {
namespace {

// Moving to a site costs about as much as a piece of this many rows, and a batch should span several sites.
constexpr Index rowsPerPiece = 16;
constexpr Index rowsPerBatch = 64;

// A step in a core moves the weights at every operating point, so the rate is a quarter of a plain network's.
constexpr double peakRate = 0.005;

// One pass over the rows stands for so many iterations of Levenberg-Marquardt.
constexpr Index iterationsPerPass = 16;

// On little data, a pass counts as at least so many steps: for a whole model, and for one network that only starts it.
constexpr Index fewestJointSteps = 200;
constexpr Index fewestLocalSteps = 4;

// The loss of one batch is noisy, so about this many are averaged.
constexpr Index batchesInLoss = 32;

// The penalty changes slowly, and costs as much as a batch.
constexpr Index stepsPerPenalty = 8;

}  // namespace

StochasticFit::StochasticFit(const Problem& problem, Sites sites, std::vector<double> theta, const Settings& settings,
                             ThreadPool& pool)
    : SiteFit(problem, std::move(sites), std::move(theta), settings, pool),
      theta_(start_),
      descent_({{0, std::ssize(theta_)}}),
      random_(settings.seed),
      penaltySlope_(theta_.size()) {
  for (const Site& site : sites_) {
    for (Index done = 0; done < site.count; done += rowsPerPiece) {
      pieces_.push_back({site.point, site.first + done, std::min(rowsPerPiece, site.count - done)});
    }
  }
  batchesPerPass_ = std::min(std::ssize(pieces_), divideRoundingUp(rowCount(sites_), rowsPerBatch));
  const Index fewest = problem.unknowns.axisCount() > 0 ? fewestJointSteps : fewestLocalSteps;
  stepsToTake_ = std::max(batchesPerPass_, fewest) * settings.iterations / iterationsPerPass + 1;
}

void StochasticFit::step() {
  if (steps_ % batchesPerPass_ == 0) random_.shuffle(std::span(pieces_));
  const Selection batch = Selection{0, std::ssize(pieces_)}.share(steps_ % batchesPerPass_, batchesPerPass_);
  const std::span<const Site> sites = std::span(pieces_).subspan(batch.first, batch.count);
  const auto rows = static_cast<double>(rowCount(sites));
  const double loss = sumGradients(probes_, theta_.data(), sites, *pool_, descent_.gradient()) / rows;
  loss_ += (loss - loss_) / static_cast<double>(std::min(steps_ + 1, batchesInLoss));
  addRegularization(rows);
  const double rate = peakRate * scheduleFactor(Schedule::Linear, usualWarmup, static_cast<double>(steps_++),
                                                static_cast<double>(stepsToTake_));
  // Adam's steps are bounded, so θ stays finite as long as no step is taken from a loss that has overflowed.
  if (!std::isfinite(loss) || !descent_.step(theta_.data(), {.rate = rate, .gradientScale = 1 / rows}, *pool_))
    steps_ = stepsToTake_;
}

// The gradient is a sum over the rows, so the penalty and the pull count once for each.
void StochasticFit::addRegularization(double rows) {
  if (steps_ % stepsPerPenalty == 0) {
    std::ranges::fill(penaltySlope_, 0.0);
    penalty_.addForms(theta_.data(), strengthAt(theta_.data(), loss_), penaltySlope_.data(), nullptr);
  }
  const Index size = std::ssize(theta_);
  descent_.gradient().add(*pool_, 1, 0, [&](Index, double* gradient, Write) {
    addScaled(gradient, gradient, 2 * rows, penaltySlope_.data(), size);
    if (settings_.pull == 0) return;
    addScaled(gradient, gradient, 2 * rows * settings_.pull, theta_.data(), size);
    addScaled(gradient, gradient, -2 * rows * settings_.pull, start_.data(), size);
  });
}

}  // namespace modenet
