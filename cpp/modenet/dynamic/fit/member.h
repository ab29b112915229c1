#pragma once

#include <cstdint>
#include <vector>

#include "modenet/core/random.h"
#include "modenet/dynamic/fit/signals.h"
#include "modenet/dynamic/lags.h"

namespace modenet::identification {

// The shape of one state-space model. With z = (states, taps, 1), its steps are
//   gains ⊙ (L(p)·z + V(p)·f(W·(p, z))),
// where L and V are sums over the first terms of the schedule. Its states and steps are ordered as in `Lags`.
struct Structure {
  Index outputs = 1;
  Index outputLags = 1;
  Index hiddenStates = 0;
  // The outputs are then no part of z, and take the values of their steps. That suits a sensor with a curve of its own.
  bool readsOut = false;
  std::vector<Tap> taps;
  Index terms = 1;      // of L
  Index unitTerms = 1;  // of V, and no more than L has
  Index units = 0;
  Index unitParameters = 0;  // the terms after the constant that W takes as p
  Activation activation = Activation::Tanh;

  [[nodiscard]] Index states() const { return outputs * outputLags + hiddenStates; }
  [[nodiscard]] Index steps() const { return outputs + hiddenStates; }
  [[nodiscard]] Index firstFed() const { return readsOut ? outputs : 0; }
  // The states that z holds, and all its values.
  [[nodiscard]] Index order() const { return states() - firstFed(); }
  [[nodiscard]] Index regressors() const { return order() + std::ssize(taps) + 1; }
  // The weights are W as [(p, z), units]; then for each step and term, a row of L and any row of V.
  [[nodiscard]] Index firstStepWeight() const { return (unitParameters + regressors()) * units; }
  [[nodiscard]] Index weightsOfStep() const { return terms * regressors() + unitTerms * units; }
  [[nodiscard]] Index weightCount() const { return firstStepWeight() + steps() * weightsOfStep(); }
  // The rows of a stretch before the first whose taps are all known, or all but one step.
  [[nodiscard]] Index leadIn() const;
  // The same at one operating point.
  [[nodiscard]] Structure frozen() const;
  [[nodiscard]] std::vector<Move> moves() const;
};

// What one weight joins.
struct Link {
  enum class Kind : std::uint8_t { Parameter, State, Input, One, Unit, Step };

  Kind from;
  Index source;
  Index lag;
  Kind to;  // a unit or a step
  Index target;
  Index term;

  bool operator==(const Link& other) const = default;
};

// In the order of the weights.
std::vector<Link> linksOf(const Structure& structure);

// A state that never moves would otherwise get a scale or a gain of zero.
inline constexpr double leastStateScale = 1e-3;
// Records count as clean if a model follows them to within 3%.
inline constexpr double lossOfCleanRecords = 1e-3;
// A model that follows them to six digits leaves a larger one nothing to explain.
inline constexpr double lossOfExactModel = 1e-12;
// In steps, of a new state that is to follow the quick part of a response.
inline constexpr double quickTimeConstant = 3;

// One state-space model, in standardized units, and what its last fit found.
struct Member {
  Structure structure;
  std::vector<double> weights;
  std::vector<double> anchors;  // what the penalty draws the weights to
  std::vector<double> gains;    // for each state, about the size of its step
  // On the signals that it was last fitted to: the state before each row, and the outputs at it.
  std::vector<double> states;
  std::vector<double> run;
  double loss = 1e-2;
  double heldOutLoss = HUGE_VAL;
  double redundancy = 1;  // so many of its errors are worth one independent error
  double latching = 0;    // see `latchingOf`
  bool drifts = false;    // whether the linear model that it grew from does
  Index iterations = 0;
  bool hasConverged = false;
  // For its next fit.
  double decay = 1;        // a factor on its penalties
  double noise = 0;        // a loss below this loosens them no further
  Index firstHorizon = 0;  // if it is set, the runs begin at this length and grow

  // All its weights are zero.
  explicit Member(Structure shape);

  [[nodiscard]] double& weightOf(const Link& link);
  // What the linear part does to the state in a step, without the terms after the constant.
  [[nodiscard]] Tensor transition() const;
  // Keeps the weights that both structures have. New units get random weights in W, and no say in the steps.
  [[nodiscard]] Member reshaped(const Structure& next, Random& random) const;
  // With one more hidden state, which follows the inputs and the first states with this time constant.
  [[nodiscard]] Member withState(double timeConstant, Random& random) const;
  // The same dynamics, with the outputs read out from hidden states.
  [[nodiscard]] Member readingOut() const;
  // Rescales the hidden states to a mean of 0 and a variance of 1 in `states`, and the gains to the steps there.
  void normalize(const Signals& signals);
};

}  // namespace modenet::identification
