#include "modenet/dynamic/fit/linear_search.h"

#include <algorithm>
#include <cmath>

#include "modenet/dynamic/fit/regression.h"

namespace modenet::identification {
namespace {

constexpr Index mostHiddenStates = 9;
// A resonance takes two states, of which the first alone gains little.
constexpr Index ordersPastTheBest = 2;
// A further state or another dead time must lower the score by this factor.
constexpr double leastLinearGain = 0.97;
// After so many multiply-adds, a further state is tried only while the last one has gained.
constexpr double workOfLadder = 4e9;
constexpr Index linearIterations = 15;
constexpr double linearTolerance = 0.01;
// A regression's model may be unstable, so its first runs are this short.
constexpr Index horizonOfRegressions = 32;
// A slow state is first tried with a time constant of this part of a run.
constexpr double timeConstantsInLinearRun = 16;
// Of the parameters' polynomials.
constexpr Index linearDegree = 2;

class LinearSearch {
 public:
  explicit LinearSearch(Workshop& workshop)
      : workshop_(workshop), options_(workshop.options), signals_(workshop.signals), regressions_(signals_) {}

  Task run(std::vector<Member>& ladder) {
    const Shape none(signals_.channels.inputs);
    co_await climb(structureFor(none), ladder);
    if (options_.inputLags || options_.outputLags) co_return;
    Shape deadTimes = none;
    for (Index input = 0; input < std::ssize(none); ++input) {
      co_await nextStep;
      // One step is within the reach of the usual taps.
      if (const Index steps = regressions_.deadTimeOf(input); steps > 1) deadTimes[input] = steps;
    }
    if (deadTimes == none) co_return;
    std::vector<Member> delayed;
    co_await climb(structureFor(deadTimes), delayed);
    if (score(delayed[bestOf(delayed, signals_)]) < score(ladder[bestOf(ladder, signals_)])) {
      co_await adjustDeadTimes(delayed);
      ladder = std::move(delayed);
    }
  }

 private:
  [[nodiscard]] double score(const Member& member) const { return scoreOf(member, signals_); }

  [[nodiscard]] Structure structureFor(const Shape& deadTimes) const {
    Structure structure{.outputs = signals_.channels.outputs,
                        .outputLags = options_.outputLags.value_or(1),
                        .terms = workshop_.schedule.termsUpTo(linearDegree)};
    const Shape given = options_.givenInputLags(signals_.channels);
    for (Index input = 0; input < std::ssize(deadTimes); ++input) {
      if (signals_.inputGauges[input].isIdle()) continue;
      const Index last = given.empty() ? deadTimes[input] + 1 : given[input];
      for (Index lag = deadTimes[input]; lag <= last; ++lag) structure.taps.push_back({input, lag});
    }
    return structure;
  }

  // A quick first-order lag for each output, which takes nothing from the data.
  [[nodiscard]] static Member plainLag(const Structure& structure) {
    constexpr double gain = 0.3;
    Member member(structure);
    for (Index j = 0; j < structure.outputs; ++j) {
      member.gains[j] = gain;
      member.weightOf({Link::Kind::State, j, 0, Link::Kind::Step, j}) = -gain;
    }
    member.loss = 1;
    return member;
  }

  // Each order starts from a regression, and from the order below with a quick and a slow state added.
  Task climb(Structure structure, std::vector<Member>& ladder) {
    const Index most = options_.outputLags ? 0
                       : options_.order    ? *options_.order - structure.outputs
                                           : mostHiddenStates;
    Tensor hidden;
    if (most > 0) co_await regressions_.findHiddenStates(structure, most, workshop_.pool, hidden);
    const double end = workshop_.work + workOfLadder;
    for (Index best = 0; structure.hiddenStates <= most; ++structure.hiddenStates) {
      co_await nextStep;
      std::vector<Member> tried;
      if (ladder.empty() || (hidden.size() > 0 && hidden.rows() >= structure.hiddenStates)) {
        tried.push_back(regressions_.oneStep(structure, hidden));
        tried[0].firstHorizon = horizonOfRegressions;
      }
      if (ladder.empty()) {
        tried.push_back(plainLag(structure));
      } else {
        const double slow = static_cast<double>(workshop_.horizon) / timeConstantsInLinearRun + quickTimeConstant + 1;
        for (const double timeConstant : {quickTimeConstant, slow})
          tried.push_back(ladder.back().withState(timeConstant, workshop_.random));
      }
      co_await workshop_.trainAll(tried, linearIterations, linearTolerance);
      if (options_.order) ladder.clear();
      ladder.push_back(std::move(tried[bestOf(tried, signals_)]));
      if (options_.order) continue;
      if (score(ladder.back()) < leastLinearGain * score(ladder[best])) best = structure.hiddenStates;
      if (structure.hiddenStates >= best + ordersPastTheBest || ladder.back().loss < lossOfExactModel) break;
      if (workshop_.work > end && structure.hiddenStates > std::min<Index>(best, 1)) break;
    }
  }

  Task adjustDeadTimes(std::vector<Member>& ladder) {
    Member& best = ladder[bestOf(ladder, signals_)];
    for (Index input = 0; input < signals_.channels.inputs; ++input) {
      for (bool gained = true; gained;) {
        std::vector<Member> tried;
        for (const Index shift : {-1, 1}) {
          Member member = best;
          bool fits = true;
          for (Tap& tap : member.structure.taps) {
            if (tap.input == input) tap.lag += shift;
            fits &= tap.lag >= 0 && tap.lag <= Lags::mostLag;
          }
          if (member.structure.leadIn() < best.structure.leadIn()) member.states.clear();
          if (fits) tried.push_back(std::move(member));
        }
        co_await workshop_.trainAll(tried, linearIterations, linearTolerance);
        Member& shifted = tried[bestOf(tried, signals_)];
        gained = score(shifted) < leastLinearGain * score(best);
        if (gained) best = std::move(shifted);
      }
    }
    for (Member& member : ladder) member.structure.taps = best.structure.taps;
  }

  Workshop& workshop_;
  const DynamicOptions& options_;
  const Signals& signals_;
  Regressions regressions_;
};

}  // namespace

Task searchLinear(Workshop& workshop, std::vector<Member>& ladder) {
  LinearSearch search(workshop);
  co_await search.run(ladder);
}

Task retrainLinear(Workshop& workshop, std::vector<Member>& ladder) {
  return workshop.trainAll(ladder, linearIterations, linearTolerance);
}

}  // namespace modenet::identification
