#include "modenet/varying/stochastic_descent.h"

#include <algorithm>
#include <utility>

#include "modenet/kernels/update.h"
#include "modenet/network/fit_options.h"

namespace modenet {
namespace {

constexpr Index rowsPerPiece = 16;
constexpr Index rowsPerBatch = 64;
constexpr double peakRate = 0.005;
constexpr float momentum = 0.9F;

}  // namespace

StochasticDescent::StochasticDescent(const Problem& problem, Sites sites, std::vector<double> theta,
                                     const SolverSettings& settings, ThreadPool& pool)
    : Solver(problem, std::move(sites), std::move(theta), settings, pool),
      random_(settings.seed),
      gradients_({std::ssize(probes_), std::ssize(theta_)}),
      prior_(theta_.size()),
      gradient_(theta_.size()),
      change_(theta_.size()),
      mean_(theta_.size()),
      variance_(theta_.size()) {
  for (const Site& site : sites_) {
    for (Index done = 0; done < site.count; done += rowsPerPiece) {
      pieces_.push_back({site.point, site.first + done, std::min(rowsPerPiece, site.count - done)});
    }
  }
  batchesPerPass_ = std::min(std::ssize(pieces_), divideRoundingUp(rowCount(sites_), rowsPerBatch));
  const Index fewest = problem.unknowns.axisCount() > 0 ? 200 : 4;
  stepsToTake_ = std::max(batchesPerPass_, fewest) * settings.iterations / 16 + 1;
}

void StochasticDescent::step() {
  if (steps_ % batchesPerPass_ == 0) random_.shuffle(std::span(pieces_));
  const Selection batch = Selection{0, std::ssize(pieces_)}.share(steps_ % batchesPerPass_, batchesPerPass_);
  const Index size = std::ssize(theta_);
  const double loss =
      sumGradients(probes_, theta_.data(), std::span(pieces_).subspan(batch.first, batch.count), *pool_, gradients_);
  const double* gradient = gradients_.row(0);
  double rows = 0;
  for (Index i = 0; i < batch.count; ++i) rows += static_cast<double>(pieces_[batch[i]].count);
  loss_ += (loss / rows - loss_) / static_cast<double>(std::min<Index>(steps_ + 1, 32));

  // The penalty changes slowly, and costs as much as a batch.
  if (steps_ % 8 == 0) {
    std::ranges::fill(prior_, 0.0);
    penalty_.addForms(theta_.data(), strength(), prior_.data(), nullptr);
  }
  for (Index i = 0; i < size; ++i)
    gradient_[i] = static_cast<float>(gradient[i] / rows + 2 * (prior_[i] + settings_.pull * (theta_[i] - start_[i])));
  const auto step = static_cast<double>(steps_++);
  const double rate = peakRate * scheduleFactor(Schedule::Linear, 0.05, step, static_cast<double>(stepsToTake_)) *
                      adamCorrection(momentum, step + 1);
  // With nothing retained, the kernel gives the step alone, and θ keeps its double precision.
  const UpdateArrays arrays{change_.data(), gradient_.data(), mean_.data(), variance_.data(), size};
  const bool finite = adamUpdate(arrays, {1, static_cast<float>(rate), 0, momentum});
  for (Index i = 0; finite && i < size; ++i) theta_[i] += change_[i];
  fraction_ = finite ? static_cast<double>(steps_) / static_cast<double>(stepsToTake_) : 1;
}

}  // namespace modenet
