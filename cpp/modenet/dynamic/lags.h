#pragma once

#include <vector>

#include "modenet/network/spec.h"

namespace modenet {

// An input as it was so many steps ago.
struct Tap {
  Index input;
  Index lag;

  bool operator==(const Tap& other) const = default;
};

// Each value of the next state is one of the regressors, plus one of the network's steps. Either may be `none`.
struct Move {
  static constexpr Index none = -1;

  Index regressor;
  Index step;
};

// How a dynamic system is posed as a static one. Its network takes these regressors:
//   for each member: y[t−1]; the differences y[t−1] − y[t−2] and so on, back to y[t−outputLags]; the hidden states;
//   then u[t], u[t−1] and so on, as far back as each input goes.
// It gives each member's steps: y[t] − y[t−1], and those of its hidden states. Successive values are nearly equal, so
// this keeps the network from spending its precision on copying one. The system's output is the mean of the members'.
// Its state is the regressors without u[t].
struct Lags {
  static constexpr Index mostLag = 64;

  Index outputs = 1;
  Shape inputLags;  // one for each input
  Index outputLags = 1;
  Index hiddenStates = 0;
  Index members = 1;
  // Whether the user chose the lags to be the state. There is then one member, and no hidden state.
  bool isWholeState = false;

  void validate() const;
  // Refuses a network that does not take the regressors to the steps.
  void requireMatch(const NetworkSpec& network) const;

  [[nodiscard]] Index inputs() const { return std::ssize(inputLags); }
  // The states of one member, and its steps.
  [[nodiscard]] Index order() const { return outputLags * outputs + hiddenStates; }
  [[nodiscard]] Index memberSteps() const { return outputs + hiddenStates; }
  // Whether the mean leaves out the highest member and the lowest, so that one that runs astray does no harm.
  [[nodiscard]] bool trims() const { return members >= 4; }
  // Where u[t] stands among the regressors.
  [[nodiscard]] Index firstTap() const { return members * order(); }
  // The steps that must be known before the first that has all its lags.
  [[nodiscard]] Index history() const;

  // In the order of the regressors.
  [[nodiscard]] std::vector<Tap> taps() const;
  // One for each value of the state.
  [[nodiscard]] std::vector<Move> moves() const;
};

}  // namespace modenet
