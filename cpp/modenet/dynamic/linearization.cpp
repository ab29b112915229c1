#include "modenet/dynamic/linearization.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/solve/levenberg_marquardt.h"
#include "modenet/solve/residual_problem.h"
#include "modenet/varying/sensitivity.h"

namespace modenet {
namespace {

// A run of so many steps leaves an unstable equilibrium, and comes near a stable one.
constexpr Index settlingSteps = 2000;
// A state counts as at rest when no value moves by more than this in a step, in its standard deviations. A fitted
// integrator has a slight drift, and no exact equilibrium.
constexpr double restingStep = 1e-4;

// One step from a state, without the limits. Writes the next state and, unless it is null, [a b; c d].
void differentiate(DynamicModel& model, const OperatingPoints& point, const double* inputs, const double* state,
                   double* next, Tensor* matrices) {
  const auto [axes, in, out] = model.channels();
  const Index size = model.stateSize();
  std::vector<double> regressors(size + in);
  model.writeRegressors(state, inputs, regressors.data());
  model.writeNextState(regressors.data(), model.network().answerAt(point.values, regressors.data(), point.clamp), next);
  if (matrices == nullptr) return;

  Tensor slopes({model.lags().members * model.lags().memberSteps(), size + in});
  std::vector<double> byParameters(slopes.rows() * axes);
  jacobian(model.network(), point, regressors.data(), 1, byParameters.data(), slopes.data());
  slopes = slopes.transposed();
  Tensor columns({size + in, size + out});
  for (Index k = 0; k < size + in; ++k) {
    const Index own = k < size ? model.regressorOf(k) : model.lags().firstTap() + k - size;
    std::ranges::fill(regressors, 0.0);
    regressors[own] = 1;
    model.writeNextState(regressors.data(), slopes.row(own), columns.row(k));
    model.writeOutputs(columns.row(k), columns.row(k) + size, next);
  }
  *matrices = columns.transposed();
}

// A fit may leave a hidden state that drifts but that no output shows. The system is then at rest all the same.
bool isAtRest(DynamicModel& model, const OperatingPoints& point, const double* inputs,
              const std::vector<double>& state) {
  std::vector<double> next(state.size());
  differentiate(model, point, inputs, state.data(), next.data(), nullptr);
  const Lags& lags = model.lags();
  const auto rests = [&](bool onlyOutputs) {
    for (Index i = 0; i < model.stateSize(); ++i) {
      if (onlyOutputs && (i >= lags.firstTap() || i % lags.order() >= lags.outputs)) continue;
      if (!(std::abs(next[i] - state[i]) <= restingStep * model.unitOf(i))) return false;
    }
    return true;
  };
  if (rests(false)) return true;
  for (Index t = 0; t < settlingSteps && rests(true); ++t) model.advance(point, inputs, next.data());
  return rests(true);
}

}  // namespace

std::vector<double> settle(DynamicModel& model, const OperatingPoints& point, const double* inputs,
                           std::vector<double> guess) {
  const Index size = model.stateSize();
  std::vector<double> state(size);
  const auto moveBy = [&](const double* shift) {
    for (Index i = 0; i < size; ++i) {
      state[i] = guess[i] + shift[i] * model.unitOf(i);
      if (const auto& prior = model.prior(); prior && i < model.lags().firstTap())
        state[i] = std::clamp(state[i], prior->limits.row(0)[i], prior->limits.row(1)[i]);
    }
  };
  Tensor matrices;
  ResidualProblem problem(size, size, [&](const double* shift, double* residuals, const MatrixView<double>* slopes) {
    moveBy(shift);
    differentiate(model, point, inputs, state.data(), residuals, slopes == nullptr ? nullptr : &matrices);
    for (Index i = 0; i < size; ++i) {
      residuals[i] = (residuals[i] - state[i]) / model.unitOf(i);
      for (Index k = 0; k < size && slopes != nullptr; ++k)
        (*slopes)(i, k) = matrices.row(i)[k] * model.unitOf(k) / model.unitOf(i) - (i == k ? 1 : 0);
    }
  });
  LevenbergMarquardt solver(
      problem, std::vector<double>(size),
      {.maxIterations = 30, .lossTolerance = 1e-24, .initialDamping = 1e-8, .maxDamping = 1, .maxCorrections = 0},
      model.network().pool());
  solver.solve();
  moveBy(solver.theta().data());
  return state;
}

Linearization linearize(DynamicModel& model, const OperatingPoints& point, const double* inputs,
                        std::vector<double> guess) {
  model.network().requireInRange(point, 1);
  requireFinite({inputs, 1, model.lags().inputs()}, "input");
  requireFinite({guess.data(), 1, std::ssize(guess)}, "state");
  std::vector<double> nearby = guess.empty() ? model.start() : guess;
  for (Index t = 0; t < settlingSteps && guess.empty(); ++t) model.advance(point, inputs, nearby.data());
  Linearization result{.state = settle(model, point, inputs, nearby), .output = model.rest()};
  // A run may have gone to a limit, or around an unstable equilibrium.
  if (!isAtRest(model, point, inputs, result.state) && guess.empty())
    result.state = settle(model, point, inputs, model.start());
  if (!isAtRest(model, point, inputs, result.state)) {
    fail(ErrorKind::Value, {"The model has no equilibrium for this input: its state goes on moving, as an integrator's "
                            "does, or is held at a limit. Try an input nearer to those of the records."});
  }
  std::vector<double> next(model.stateSize());
  differentiate(model, point, inputs, result.state.data(), next.data(), &result.matrices);
  model.writeOutputs(result.state.data(), result.output.data());
  return result;
}

}  // namespace modenet
