#include "modenet/dynamic/observer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "modenet/dynamic/linearization.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"
#include "modenet/solve/levenberg_marquardt.h"
#include "modenet/solve/residual_problem.h"

namespace modenet {
namespace {

// A run's error has many minima over a long window, and one over so few steps past the lags.
constexpr Index firstObservedSteps = 8;
// Of the finite differences, in standard deviations of the state.
constexpr double observerNudge = 1e-4;
// Neighbouring errors of a model are alike, so many of them tell no more than so many independent ones.
constexpr double mostIndependentErrors = 8;

// Added to the misfit from each centre, as twice the logarithm of the odds against it.
constexpr std::array handicaps{0.0, 1.0, 4.0};

// The errors of each member's outputs over their noise, in a run from each of some states: [states, errors].
Tensor errorsFrom(DynamicModel& model, const StatePrior& prior, const Record& record, Tensor states) {
  const Lags& lags = model.lags();
  const Index width = lags.members * lags.outputs;
  const double trust = std::sqrt(std::min(1.0, mostIndependentErrors / static_cast<double>(record.steps)) /
                                 static_cast<double>(lags.members));
  Tensor errors({states.rows(), record.steps * width});
  for (Index t = 0; t < record.steps; ++t) {
    const Record now = model.channels().part(record, t, 1);
    model.advance(now.points, now.inputs, states.data(), states.rows());
    for (Index i = 0; i < width; ++i) {
      const Index j = i % lags.outputs;
      const double* own = states.data() + i / lags.outputs * lags.order() + j;
      const double weight = trust / prior.noise[j];
      for (Index k = 0; k < states.rows(); ++k, own += states.cols())
        errors.row(k)[t * width + i] = std::isnan(now.outputs[j]) ? 0 : weight * (*own - now.outputs[j]);
    }
  }
  return errors;
}

std::vector<double> nearestLandmark(DynamicModel& model, const StatePrior& prior, const Record& record) {
  const Tensor errors = errorsFrom(model, prior, record, prior.landmarks);
  std::vector<double> misfits(errors.rows());
  for (Index k = 0; k < errors.rows(); ++k) misfits[k] = squaredNorm(errors.row(k), errors.cols());
  const double* nearest = prior.landmarks.row(std::ranges::min_element(misfits) - misfits.begin());
  return {nearest, nearest + model.stateSize()};
}

// The state as centre + spread·ξ, whose residuals are the outputs' errors over their noise, and ξ itself.
class Estimation {
 public:
  Estimation(DynamicModel& model, const StatePrior& prior, std::vector<double> centre)
      : model_(model), prior_(prior), centre_(std::move(centre)), shift_(centre_.size()) {}

  Task fit(const Record& record) {
    const Index size = model_.stateSize();
    ResidualProblem problem(size, record.steps * model_.lags().outputs * model_.lags().members + size,
                            [&](const double* shift, double* residuals, const MatrixView<double>* jacobian) {
                              evaluate(record, shift, residuals, jacobian);
                            });
    LevenbergMarquardt solver(problem, shift_,
                              {.maxIterations = 30,
                               .changeTolerance = 0.01,
                               .changeWindow = 3,
                               .initialDamping = 1 / problem.rows(),
                               .maxDamping = 1e12,
                               .maxCorrections = 0},
                              model_.network().pool());
    while (!solver.finished()) {
      co_await nextStep;
      solver.step();
    }
    shift_ = solver.theta();
    misfit_ = solver.summary().loss * problem.rows();
  }

  // The sum of the squared residuals.
  [[nodiscard]] double misfit() const { return misfit_; }
  [[nodiscard]] std::vector<double> state() const { return stateAt(shift_.data()); }

 private:
  [[nodiscard]] std::vector<double> stateAt(const double* shift) const {
    std::vector<double> state = centre_;
    for (Index i = 0; i < std::ssize(state); ++i) state[i] += dot(prior_.spread.row(i), shift, std::ssize(state));
    return state;
  }

  // The nudged states run beside the plain one, as one batch.
  void evaluate(const Record& record, const double* shift, double* residuals, const MatrixView<double>* jacobian) {
    const Index size = model_.stateSize();
    const Index nudged = jacobian == nullptr ? 0 : size;
    const std::vector<double> plain = stateAt(shift);
    Tensor states({nudged + 1, size});
    for (Index k = 0; k <= nudged; ++k) {
      for (Index i = 0; i < size; ++i)
        states.row(k)[i] = plain[i] + (k < nudged ? observerNudge * prior_.spread.row(i)[k] : 0);
    }
    const Tensor errors = errorsFrom(model_, prior_, record, std::move(states));
    Index at = 0;
    for (; at < errors.cols(); ++at) {
      residuals[at] = errors.row(nudged)[at];
      for (Index k = 0; k < nudged; ++k) (*jacobian)(at, k) = (errors.row(k)[at] - residuals[at]) / observerNudge;
    }
    for (Index i = 0; i < size; ++i, ++at) {
      residuals[at] = shift[i];
      for (Index k = 0; k < nudged; ++k) (*jacobian)(at, k) = i == k ? 1 : 0;
    }
  }

  DynamicModel& model_;
  const StatePrior& prior_;
  std::vector<double> centre_;
  std::vector<double> shift_;
  double misfit_ = 0;
};

void runAndFill(DynamicModel& model, const Record& record, std::vector<double>& state, double* filled) {
  std::vector<double> outputs(record.steps * model.lags().outputs);
  model.run(record, state.data(), outputs.data());
  for (std::size_t i = 0; i < outputs.size() && filled != nullptr; ++i) {
    if (std::isnan(record.outputs[i])) filled[i] = outputs[i];
  }
}

}  // namespace

// A few outputs say little of the slow states, so much depends on where the search begins. It tries a record that began
// as the fitted ones did, one that had settled under its first inputs, and one that was cut from the middle of a run.
Task observe(DynamicModel& model, Record record, Observation& found, double* filled) {
  const Channels channels = model.channels();
  const Index skipped = std::max<Index>(record.steps - mostObservedSteps, 0);
  const Record window = channels.part(record, skipped, record.steps - skipped);
  found = {model.start()};
  if (!model.prior()) co_return;
  runAndFill(model, channels.part(record, 0, skipped), found.before, filled);

  const StatePrior& prior = *model.prior();
  const Record first = channels.part(window, 0, std::min(window.steps, firstObservedSteps + model.lags().history()));
  const std::array centres{found.before, settle(model, window.points, window.inputs, found.before),
                           nearestLandmark(model, prior, first)};
  double least = HUGE_VAL;
  for (std::size_t k = 0; k < centres.size() && handicaps[k] < least; ++k) {
    Estimation estimation(model, prior, centres[k]);
    if (window.steps > first.steps) co_await estimation.fit(first);
    co_await estimation.fit(window);
    if (const double misfit = estimation.misfit() + handicaps[k]; misfit < least) {
      least = misfit;
      found.before = estimation.state();
    }
  }
  found.after = found.before;
  runAndFill(model, window, found.after, filled == nullptr ? nullptr : filled + skipped * channels.outputs);
}

}  // namespace modenet
