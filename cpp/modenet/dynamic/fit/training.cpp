#include "modenet/dynamic/fit/training.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/dynamic/fit/free_run.h"
#include "modenet/dynamic/fit/limits.h"
#include "modenet/solve/levenberg_marquardt.h"

namespace modenet::identification {
namespace {

// From one length of runs to the next. Those between the first and the last get only a share of the iterations.
constexpr Index horizonGrowth = 6;
constexpr Index shareOfMiddleHorizon = 8;
// A run that is a hundred standard deviations off after some iterations will not recover.
constexpr double hopelessLoss = 1e4;
// A correction takes two more passes over the rows, which on more than so many would block for too long.
constexpr Index mostRowsToCorrect = 1 << 15;

// The inverse variances of the weights' priors. That of most weights in a network is 1.
constexpr double decayOfLinearWeight = 0.01;
constexpr double decayOfUnitBias = 0.3;
// Parameters that stay put leave gaps between their points, where only this factor keeps the weights smooth.
constexpr double decayBetweenPoints = 10;
// A hidden state could mean something else at each of those points, and nothing between them. This further factor keeps
// a linear model's weights on it the same everywhere, as in the observer form.
constexpr double decayOfMeaning = 100;
// Parameters that move visit only a part of their range. A slow hidden state adds up its steps' errors in the rest, so
// these factors keep those steps nearly linear, and nearly the same everywhere.
constexpr double decayOfDriftByUnit = 30;
constexpr double decayOfDriftByTerm = 100;
// A misfit's errors are alike over any length, but they are no reason to learn nothing.
constexpr double mostRedundancy = 50;

// A user's start is told by a few outputs. This share of what that costs is added to the held-out loss.
constexpr double sayOfUsersStart = 0.3;
// If more of a linear model's probes than this leave the known states, it is the system itself that drifts.
constexpr double driftingShare = 0.02;

// How many successive errors are worth one independent error: the variance of their sums over blocks, against that of
// single ones.
double redundancyOf(const Member& member, const Signals& signals) {
  const Index width = signals.channels.outputs;
  double most = 1;
  for (const Index block : {4, 12, 36}) {
    for (const bool heldOut : {false, true}) {
      double count = 0;
      double squares = 0;
      for (Index first = 0; first < signals.rows(); first += block) {
        for (Index j = 0; j < width; ++j) {
          double sum = 0;
          for (Index row = first; row < std::min(first + block, signals.rows()); ++row) {
            const double error = member.run[row * width + j] - signals.outputs[row * width + j];
            if (std::isnan(error) || (signals.heldOut[row] != 0) != heldOut) continue;
            sum += error;
            ++count;
          }
          squares += sum * sum;
        }
      }
      if (squares > most * count * member.loss) most = squares / (count * member.loss);
    }
  }
  return std::min(most, mostRedundancy);
}

std::vector<double> decaysOf(const Member& member, const Training& training) {
  std::vector<double> decays;
  const Structure& structure = member.structure;
  const double unit = member.redundancy / static_cast<double>(training.signals->outputs.size());
  const bool hasGaps = !training.signals->moves();
  const double smoothness = training.smoothness * (hasGaps ? decayBetweenPoints : 1);
  for (const Link& link : linksOf(structure)) {
    double decay = structure.units > 0 && link.from != Link::Kind::One ? 1 : decayOfLinearWeight;
    if (link.from == Link::Kind::One && link.to == Link::Kind::Unit) decay = decayOfUnitBias;
    if (link.from == Link::Kind::Parameter) decay = smoothness;
    const bool isOfHidden = link.from == Link::Kind::State && link.source >= structure.outputs * structure.outputLags;
    if (link.term > 0) decay += smoothness * (hasGaps && isOfHidden && structure.units == 0 ? decayOfMeaning : 1);
    if (!hasGaps && link.to == Link::Kind::Step && link.target >= structure.outputs) {
      if (link.from == Link::Kind::Unit) decay *= decayOfDriftByUnit;
      if (link.term > 0) decay *= decayOfDriftByTerm;
    }
    decays.push_back(unit * decay * member.decay);
  }
  return decays;
}

Task trainAtHorizon(Member& member, Training training, bool isLast) {
  const Signals& signals = *training.signals;
  const bool isNetwork = member.structure.units > 0;
  FreeRunProblem problem(member, signals, {training.horizon, member.noise, decaysOf(member, training)}, *training.pool);
  // New units are far from any minimum, so their first steps are short.
  const bool isNew = isNetwork && !member.hasConverged && member.iterations == 0;
  LevenbergMarquardt solver(problem, member.weights,
                            {.maxIterations = training.iterations,
                             .lossTolerance = 1e-12,
                             .changeTolerance = training.tolerance,
                             .changeWindow = isNetwork ? 8 : 3,
                             .initialDamping = (isNew ? 1 : 0.01) * (member.loss < 1 ? member.loss + 1e-9 : 1),
                             .maxDamping = 1e8,
                             .maxCorrections = signals.rows() > mostRowsToCorrect ? 0 : 2},
                            *training.pool);
  const Index before = member.iterations;
  while (!solver.finished() && (solver.summary().iterations <= 2 || solver.summary().loss < hopelessLoss)) {
    co_await nextStep;
    solver.step();
    member.iterations = before + solver.summary().iterations;
  }
  co_await nextStep;
  problem.conclude(solver.theta());
  member.hasConverged = solver.summary().stop != LevenbergMarquardt::Stop::MaxIterations;
  co_await nextStep;
  if (!training.isFinal) member.redundancy = redundancyOf(member, signals);
  if (isLast && !training.isFinal) {
    double inUse = 0;
    co_await problem.findHeldOutLossInUse(inUse);
    member.heldOutLoss += sayOfUsersStart * std::max(0.0, inUse - member.heldOutLoss);
  }
  if (!isNetwork) member.normalize(signals);
}

}  // namespace

// A row's own passes, its tangents, JᵀJ of the rows that enter it, and the factorization.
double workOfIteration(const Structure& structure, const Signals& signals) {
  constexpr double workOfPasses = 1500;
  constexpr double workOfTangentColumn = 20;
  constexpr double keptRowsOfWeight = 45;
  const auto own = static_cast<double>((signals.moves() ? structure : structure.frozen()).weightCount());
  const auto all = static_cast<double>(structure.weightCount());
  const double tangents =
      own * (static_cast<double>(structure.states() * (structure.order() + 3)) + workOfTangentColumn);
  const double kept = std::min(static_cast<double>(signals.outputs.size()), keptRowsOfWeight * all);
  return static_cast<double>(signals.rows()) * (workOfPasses + tangents) + kept * own * own / 2 + all * all * all / 3;
}

Task train(Member& member, Training training) {
  Training shorter = training;
  shorter.horizon = std::exchange(member.firstHorizon, 0);
  for (; shorter.horizon > 0 && 2 * shorter.horizon <= training.horizon; shorter.horizon *= horizonGrowth) {
    co_await trainAtHorizon(member, shorter, false);
    shorter.iterations = training.iterations / shareOfMiddleHorizon + 1;
  }
  co_await trainAtHorizon(member, training, true);
  co_await nextStep;
  const double latching = latchingOf(member, *training.signals);
  if (member.structure.units == 0) member.drifts = latching > driftingShare;
  member.latching = member.structure.units > 0 && !member.drifts ? latching : 0;
}

}  // namespace modenet::identification
