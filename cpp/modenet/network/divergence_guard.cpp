#include "modenet/network/divergence_guard.h"

#include <algorithm>
#include <cmath>

namespace modenet {
namespace {

// A run that blows up has done so within this many steps.
constexpr Index stepsOfTrial = 64;

// A loss so many times that of a guess does not come from the data. Unscaled data has no such limit of its own, so
// there it takes a loss that no run comes back from.
constexpr double hopelessIfScaled = 500;
constexpr double hopelessIfUnscaled = 1e15;

constexpr double ruinousRise = 4;

}  // namespace

void DivergenceGuard::watch() {
  if (isWatching_) return;
  isWatching_ = true;
  sound_ = model_->weights;
  candidate_ = sound_;
  sinceCandidate_ = {};
  steps_ = 0;
  firstLoss_ = bestLoss_ = NAN;
}

bool DivergenceGuard::passes(const Totals& step, double weight) {
  const double loss = step.meanLoss() / weight;
  if (std::isnan(firstLoss_)) firstLoss_ = bestLoss_ = loss;
  const Scaling& input = model_->inputScaling;
  const Scaling& target = model_->targetScaling;
  const bool isScaled =
      input.state() == Scaling::State::Learned && (model_->classifies() || target.state() == Scaling::State::Learned);
  // One sample at its bound can have a loss of that, or for a squared error of its square.
  const double usual = model_->classifies() ? input.bound() : std::pow(std::max(input.bound(), target.bound()), 2);
  if (!(loss < (isScaled ? hopelessIfScaled * std::max(usual, firstLoss_) : hopelessIfUnscaled * (1 + firstLoss_))))
    return false;

  sinceCandidate_ += step;
  if (++steps_ < stepsOfTrial) return true;
  const double trial = sinceCandidate_.meanLoss() / weight;
  if (trial <= std::max(2 * bestLoss_, model_->lossOfGuess())) sound_.swap(candidate_);
  bestLoss_ = std::min(bestLoss_, trial);
  candidate_ = model_->weights;
  sinceCandidate_ = {};
  steps_ = 0;
  return true;
}

bool DivergenceGuard::isRuined(const Totals& before, const Totals& after) const {
  return !(after.meanLoss() <= ruinousRise * std::max(before.meanLoss(), model_->lossOfGuess()));
}

void DivergenceGuard::restore() {
  std::ranges::copy(sound_, model_->weights.begin());
  forget();
}

}  // namespace modenet
