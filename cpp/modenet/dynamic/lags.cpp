#include "modenet/dynamic/lags.h"

#include <algorithm>

#include "modenet/core/error.h"

namespace modenet {

void Lags::validate() const {
  // Each keeps a damaged file from asking for gigabytes.
  constexpr Index mostColumns = 1024;
  constexpr Index mostMembers = 16;
  for (const Index lag : inputLags) requireCount(lag, "inputLags", 0, mostLag);
  requireCount(outputLags, "outputLags", 1, mostLag);
  requireCount(inputs(), "The number of inputs", 0, mostColumns);
  requireCount(outputs, "The number of outputs", 1, mostColumns);
  requireCount(hiddenStates, "The number of hidden states", 0, isWholeState ? 0 : mostColumns);
  requireCount(members, "members", 1, isWholeState ? 1 : mostMembers);
}

void Lags::requireMatch(const NetworkSpec& network) const {
  if (network.input != Shape{firstTap() + std::ssize(taps())} || network.output != Shape{members * memberSteps()})
    fail(ErrorKind::Shape, {"The lags do not match the local network."});
}

Index Lags::history() const {
  Index steps = outputLags;
  for (const Index lag : inputLags) steps = std::max(steps, lag);
  return steps;
}

std::vector<Tap> Lags::taps() const {
  std::vector<Tap> taps;
  for (Index lag = 0, last = history(); lag <= last; ++lag) {
    for (Index input = 0; input < inputs(); ++input) {
      if (lag <= inputLags[input]) taps.push_back({input, lag});
    }
  }
  return taps;
}

std::vector<Move> Lags::moves() const {
  std::vector<Move> moves;
  const Index firstHidden = outputLags * outputs;
  for (Index at = 0; at < firstTap(); ++at) {
    const Index own = at % order();
    const Index firstStep = at / order() * memberSteps();
    Move move{at, firstStep + (own < outputs ? own : own - firstHidden + outputs)};
    if (own >= outputs && own < firstHidden)
      move = own < 2 * outputs ? Move{Move::none, firstStep + own - outputs} : Move{at - outputs, Move::none};
    moves.push_back(move);
  }
  const std::vector<Tap> all = taps();
  for (const auto [input, lag] : all) {
    if (lag > 0)
      moves.push_back({firstTap() + (std::ranges::find(all, Tap{input, lag - 1}) - all.begin()), Move::none});
  }
  return moves;
}

}  // namespace modenet
