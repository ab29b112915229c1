#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "modenet/dynamic/lags.h"
#include "modenet/dynamic/record.h"
#include "modenet/varying/evaluation.h"

namespace modenet {

// So many outputs tell the hidden states through some noise. A short record gives at most a quarter of its own.
inline Index givenStepsOf(Index steps, Index deadTime = 0) {
  return std::min(20 + deadTime, divideRoundingUp(steps, 4));
}

// What a model knows of its own state, from the records that it was fitted to.
struct StatePrior {
  std::vector<double> start;  // before the first step of a typical record
  Tensor landmarks;           // [count, state]: some that the records went through
  Tensor spread;              // L, where L·Lᵀ is the state's covariance
  Tensor limits;              // [2, state]: a run is held between these
  std::vector<double> noise;  // the RMS error of each output in a free run
};

// A dynamic system: a parameter-varying network that gives each step of a state, from that state and the inputs.
class DynamicModel {
 public:
  // A model without a prior has only lags for its state. It takes the outputs that it is given as exact, and else
  // starts with the outputs `rest`.
  DynamicModel(VaryingModel network, Lags lags, std::vector<double> rest, std::optional<StatePrior> prior = {});

  [[nodiscard]] VaryingModel& network() { return network_; }
  [[nodiscard]] const VaryingModel& network() const { return network_; }
  [[nodiscard]] const Lags& lags() const { return lags_; }
  [[nodiscard]] const std::vector<Move>& moves() const { return moves_; }
  [[nodiscard]] const std::vector<double>& rest() const { return rest_; }
  [[nodiscard]] const std::optional<StatePrior>& prior() const { return prior_; }
  [[nodiscard]] Channels channels() const { return {network_.axisCount(), lags_.inputs(), lags_.outputs}; }
  [[nodiscard]] Index stateSize() const { return std::ssize(moves_); }
  // The place of one of the state's values among the regressors, and its standard deviation in the records.
  [[nodiscard]] Index regressorOf(Index value) const { return value + (value < lags_.firstTap() ? 0 : lags_.inputs()); }
  [[nodiscard]] double unitOf(Index value) const;
  // The state before a run that is told nothing.
  [[nodiscard]] std::vector<double> start() const;
  void setStart(std::vector<double> state);

  void writeRegressors(const double* state, const double* inputs, double* regressors) const;
  // It is linear, and knows no limits.
  void writeNextState(const double* regressors, const double* steps, double* state) const;
  // With `ranked`, that state says which members are left out, so that the result is linear in this one.
  void writeOutputs(const double* state, double* outputs, const double* ranked = nullptr) const;

  // Takes `count` states one step further, under one point and one row of inputs. Nothing is checked.
  void advance(const OperatingPoints& point, const double* inputs, double* states, Index count = 1);

  // Runs free from a state, and leaves it as it is after the last step.
  void run(const Record& record, double* state, double* outputs);

  // Runs free on a record's inputs. The first `known` steps of `outputs` are given, and tell the state; a NaN among
  // them is filled in. Returns the state after the last step.
  std::vector<double> simulate(const Record& record, Index known, double* outputs);

  // How many of a record's outputs a run is given, unless it is told.
  [[nodiscard]] Index givenOf(Index steps) const;
  // The errors of free runs. Each is given its record's first outputs, which are not scored.
  Errors evaluate(std::span<const Record> records, std::optional<Index> given = {});
  void addErrors(const Record& record, Index given, ErrorSums& sums);

 private:
  void requireRunnable(const Record& record) const;
  [[nodiscard]] std::vector<double> stateOfLags(const double* inputs, const double* outputs, Index known) const;

  VaryingModel network_;
  Lags lags_;
  std::vector<double> rest_;
  std::optional<StatePrior> prior_;
  std::vector<Move> moves_;
  std::vector<double> regressors_;
};

}  // namespace modenet
