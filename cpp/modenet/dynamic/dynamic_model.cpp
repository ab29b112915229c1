#include "modenet/dynamic/dynamic_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/core/set_up.h"
#include "modenet/dynamic/observer.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {

MODENET_SET_UP DynamicModel::DynamicModel(VaryingModel network, Lags lags, std::vector<double> rest,
                                          std::optional<StatePrior> prior)
    : network_(std::move(network)), lags_(std::move(lags)), rest_(std::move(rest)), prior_(std::move(prior)) {
  lags_.validate();
  if (std::ssize(rest_) != lags_.outputs) fail(ErrorKind::Shape, {"dynamics.rest must have a value for each output."});
  lags_.requireMatch(network_.local()->architecture.spec());
  moves_ = lags_.moves();
  const Index size = stateSize();
  const bool matches = prior_ ? std::ssize(prior_->start) == size && prior_->landmarks.order() == 2 &&
                                    prior_->landmarks.cols() == size && prior_->spread.shape() == Shape{size, size} &&
                                    prior_->limits.shape() == Shape{2, size} && prior_->noise.size() == rest_.size()
                              : lags_.isWholeState;
  if (!matches) fail(ErrorKind::Shape, {"The state's start, spread, limits or noise do not match the lags."});
}

double DynamicModel::unitOf(Index value) const { return 1 / network_.local()->inputScaling.factor(regressorOf(value)); }

MODENET_SET_UP std::vector<double> DynamicModel::start() const {
  if (prior_) return prior_->start;
  std::vector<double> meanInputs(lags_.inputs());
  for (Index j = 0; j < lags_.inputs(); ++j)
    meanInputs[j] = network_.local()->inputScaling.offset(lags_.firstTap() + j);
  return stateOfLags(meanInputs.data(), rest_.data(), 1);
}

void DynamicModel::setStart(std::vector<double> state) {
  writeOutputs(state.data(), rest_.data());
  if (prior_) prior_->start = std::move(state);
}

void DynamicModel::writeRegressors(const double* state, const double* inputs, double* regressors) const {
  for (Index i = 0; i < stateSize(); ++i) regressors[regressorOf(i)] = state[i];
  for (Index j = 0; j < lags_.inputs(); ++j) regressors[lags_.firstTap() + j] = inputs[j];
}

void DynamicModel::writeNextState(const double* regressors, const double* steps, double* state) const {
  for (const auto [regressor, step] : moves_)
    *state++ = (regressor == Move::none ? 0 : regressors[regressor]) + (step == Move::none ? 0 : steps[step]);
}

void DynamicModel::writeOutputs(const double* state, double* outputs, const double* ranked) const {
  if (ranked == nullptr) ranked = state;
  const Index order = lags_.order();
  for (Index j = 0; j < lags_.outputs; ++j) {
    Index lowest = j;
    Index highest = j;
    for (Index i = j; i < lags_.firstTap(); i += order) {
      if (ranked[i] < ranked[lowest]) lowest = i;
      if (ranked[i] >= ranked[highest]) highest = i;
    }
    double sum = 0;
    for (Index i = j; i < lags_.firstTap(); i += order)
      sum += lags_.trims() && (i == lowest || i == highest) ? 0 : state[i];
    outputs[j] = sum / static_cast<double>(lags_.members - (lags_.trims() ? 2 : 0));
  }
}

void DynamicModel::advance(const OperatingPoints& point, const double* inputs, double* states, Index count) {
  const Index size = stateSize();
  const Index width = size + lags_.inputs();
  const Index block = std::min(count, network_.blockCapacity());
  if (std::ssize(regressors_) < block * width) regressors_.resize(block * width);
  for (; count > 0; count -= block) {
    const Index rows = std::min(count, block);
    for (Index row = 0; row < rows; ++row) writeRegressors(states + row * size, inputs, &regressors_[row * width]);
    const double* steps = network_.answerAt(point.values, regressors_.data(), point.clamp, rows);
    for (Index row = 0; row < rows; ++row, states += size, steps += lags_.members * lags_.memberSteps()) {
      writeNextState(&regressors_[row * width], steps, states);
      if (!prior_) continue;
      const double* limits = prior_->limits.data();
      for (Index i = 0; i < lags_.firstTap(); ++i)
        states[i] = std::min(std::max(states[i], limits[i]), limits[size + i]);
    }
  }
}

void DynamicModel::requireRunnable(const Record& record) const {
  network_.requireInRange(record.points, record.steps);
  requireFinite({record.inputs, record.steps, lags_.inputs()}, "inputs");
}

void DynamicModel::run(const Record& record, double* state, double* outputs) {
  requireRunnable(record);
  const Channels widths = channels();
  for (Index t = 0; t < record.steps; ++t, outputs += widths.outputs) {
    const Record now = widths.part(record, t, 1);
    advance(now.points, now.inputs, state);
    writeOutputs(state, outputs);
    if (!allFinite(outputs, widths.outputs))
      fail(ErrorKind::Divergence, {"The simulation grew without bound at step ", t, "."});
  }
}

// Steps before the first repeat it.
MODENET_SET_UP std::vector<double> DynamicModel::stateOfLags(const double* inputs, const double* outputs,
                                                             Index known) const {
  const auto back = [known](const double* series, Index width, Index lag) {
    return series + std::max<Index>(known - lag, 0) * width;
  };
  const Index width = lags_.outputs;
  std::vector<double> state;
  for (Index lag = 1; lag <= lags_.outputLags; ++lag) {
    for (Index j = 0; j < width; ++j) {
      const double value = back(outputs, width, lag)[j];
      state.push_back(lag == 1 ? value : back(outputs, width, lag - 1)[j] - value);
    }
  }
  for (const auto [input, lag] : lags_.taps()) {
    if (lag > 0) state.push_back(back(inputs, lags_.inputs(), lag)[input]);
  }
  return state;
}

MODENET_SET_UP std::vector<double> DynamicModel::simulate(const Record& record, Index known, double* outputs) {
  const Channels widths = channels();
  requireRunnable(record);
  requireNoInfinity({outputs, known, widths.outputs}, "initialOutputs");
  std::vector<double> state = start();
  if (record.steps == 0) return state;
  if (prior_ && known > 0) {
    Observation found;
    observe(*this, {known, record.points, record.inputs, outputs}, found, outputs).finish();
    state = std::move(found.after);
  } else if (!prior_) {
    if (known == 0) std::ranges::copy(rest_, outputs);
    known = std::max<Index>(known, 1);
    requireFinite({outputs, known, widths.outputs}, "initialOutputs");
    state = stateOfLags(record.inputs, outputs, known);
  }
  run(widths.part(record, known, record.steps - known), state.data(), outputs + known * widths.outputs);
  return state;
}

Index DynamicModel::givenOf(Index steps) const {
  return lags_.isWholeState ? std::min(lags_.history(), steps) : givenStepsOf(steps, lags_.history() - 1);
}

MODENET_SET_UP void DynamicModel::addErrors(const Record& record, Index given, ErrorSums& sums) {
  const Index width = lags_.outputs;
  requireNoInfinity({record.outputs, record.steps, width}, "outputs");
  std::vector<double> outputs(record.outputs, record.outputs + record.steps * width);
  simulate(record, std::min(given, record.steps), outputs.data());
  for (Index t = given; t < record.steps; ++t) sums.add(&outputs[t * width], record.outputs + t * width);
}

MODENET_SET_UP Errors DynamicModel::evaluate(std::span<const Record> records, std::optional<Index> given) {
  requireValue(given.value_or(0) >= 0, "given", static_cast<double>(given.value_or(0)), "at least 0");
  ErrorSums sums(lags_.outputs);
  for (const Record& record : records) addErrors(record, given.value_or(givenOf(record.steps)), sums);
  if (sums.isEmpty())
    fail(ErrorKind::Shape, {"The records have no outputs to score, after those that a run is given."});
  return sums.errors();
}

}  // namespace modenet
