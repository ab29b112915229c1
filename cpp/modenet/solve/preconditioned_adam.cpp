#include "modenet/solve/preconditioned_adam.h"

#include <algorithm>
#include <atomic>
#include <ranges>
#include <utility>

#include "modenet/core/set_up.h"
#include "modenet/kernels/update.h"

namespace modenet {
namespace {

// The bases turn after 1, 2, 4 and so on steps, and from this many on evenly. They change slowly by then, so that only
// some gradients need be observed.
constexpr Index stepsBetweenTurns = 32;
constexpr Index stepsBetweenObservations = 4;

bool hasBasis(Index size) { return size > 1 && size <= PreconditionedAdam::longestAxis; }

}  // namespace

MODENET_SET_UP PreconditionedAdam::PreconditionedAdam(std::span<const Array> arrays) : cost_(costOf(arrays)) {
  // Threads take them in turn, and the head, which comes last, is mostly the largest.
  for (const auto& [group, axes] : arrays | std::views::reverse) {
    const Buffer<float> zeros(group.size);
    State& state = states_.emplace_back(group, std::vector<Eigenbasis>(), zeros, zeros, zeros);
    Index outer = 1;
    for (const Index size : axes) {
      if (hasBasis(size)) state.bases.emplace_back(outer, size, group.size / outer / size);
      outer *= size;
    }
  }
}

MODENET_SET_UP double PreconditionedAdam::costOf(std::span<const Array> arrays) {
  // Into the basis and back, and a share of observing and turning.
  constexpr double productsInStep = 2.5;
  double cost = 0;
  for (const auto& [group, axes] : arrays) {
    for (const Index size : axes) cost += hasBasis(size) ? productsInStep * static_cast<double>(group.size * size) : 0;
  }
  return cost;
}

bool PreconditionedAdam::update(State& state, float* weights, float* gradient, const Descent::Step& step,
                                bool turns) const {
  const Descent::Group& group = state.group;
  float* spare = state.scratch.data();
  for (const Eigenbasis& basis : state.bases) {
    basis.enter(spare, gradient);
    std::swap(spare, gradient);
  }
  if (steps_ % stepsBetweenObservations == 0 || steps_ < stepsBetweenTurns) {
    for (Eigenbasis& basis : state.bases) basis.observe(gradient);
  }
  UpdateRates<float> rates = Descent::ratesOf(group, step, adamCorrection(step.momentum, static_cast<double>(steps_)));
  // With nothing retained, the gradient is replaced by the step.
  const float retained = std::exchange(rates.retained, 0);
  adamUpdate<float>({gradient, gradient, state.mean.data(), state.variance.data(), group.size}, rates);
  for (const Eigenbasis& basis : state.bases) {
    basis.leave(spare, gradient);
    std::swap(spare, gradient);
  }
  addScaled(weights, gradient, retained, weights, group.size);
  if (turns) {
    for (Eigenbasis& basis : state.bases) basis.turn(state.mean.data(), state.variance.data(), spare);
  }
  return allFinite(weights, group.size);
}

bool PreconditionedAdam::step(float* weights, GradientSum<float>& gradient, const Descent::Step& step,
                              ThreadPool& pool) {
  const bool turns = ++steps_ == nextTurn_;
  if (turns) nextTurn_ += std::min(steps_, stepsBetweenTurns);
  std::atomic<bool> finite = true;
  const auto updateOne = [&](Index index, int) {
    State& state = states_[index];
    const Index first = state.group.offset;
    if (!update(state, weights + first, gradient.total(first, first + state.group.size) + first, step, turns))
      finite = false;
  };
  if (gradient.sharesInUse() > 1) {
    pool.forEach(std::ssize(states_), cost_, updateOne);
  } else {
    pool.forEachOfCost(std::ssize(states_), cost_, updateOne);
  }
  gradient.clear();
  return finite;
}

}  // namespace modenet
