#include "modenet/dynamic/fit/identification.h"

#include <algorithm>
#include <cmath>

#include "modenet/dynamic/fit/assembly.h"
#include "modenet/dynamic/fit/linear_search.h"
#include "modenet/dynamic/fit/material.h"
#include "modenet/dynamic/fit/network_search.h"
#include "modenet/dynamic/fit/screening.h"
#include "modenet/dynamic/fit/trial.h"

namespace modenet::identification {
namespace {

// In multiply-adds, each a second or two. Large records take more, since they get the least iterations anyway.
constexpr double workOfSearch = 2e10;
constexpr double workOfRefinement = 1.5e10;
constexpr double leastSearchIterations = 150;
constexpr double mostSearchIterations = 2500;
constexpr double leastRefinementIterations = 30;
constexpr double mostRefinementIterations = 400;
constexpr double refinementTolerance = 0.01;
// So many bring a member to the rows that it has not seen, so that outliers there can be told.
constexpr Index iterationsBeforeScreening = 4;

// On short records, networks whose held-out loss is so many times their own have learned more than is true. They are
// refined only briefly.
constexpr double overfittedLossRatio = 4;
constexpr Index iterationsIfOverfitted = 12;

// If the errors on clean records are too alike to be noise, only convergence bounds the accuracy.
// So the refinement gets more work, and spends all but a share on short runs, whose valleys are wider.
constexpr double redundancyOfMisfit = 3;
constexpr double workForCleanRecords = 6;
constexpr Index shareOfWholeRuns = 4;
constexpr Index shortRunsInWhole = 8;
constexpr Index shortestRun = 25;

// One search is worth so many iterations. Small records leave time for more, each with other rows held out.
constexpr double iterationsOfFold = 400;
constexpr Index mostFolds = 5;

constexpr Index usualMembers = 8;
// A network joins the best of its fold if its score is at most so many times that one's. After the last refinement,
// where a loss says less, it stays within the second factor.
constexpr double scoreToJoin = 2.5;
constexpr double scoreToStay = 10;
// Of the linear models, the lowest order is taken whose score is within this factor of the best.
constexpr double scoreOfLowerOrder = 1.05;
// Networks are used only if their scores are lower than the linear models' by this factor.
constexpr double leastNetworkGain = 0.97;
// A fold's networks are dropped if they are so many times as far off as its linear model, as when a run latches.
constexpr double failedErrorRatio = 2;
// Faults have misled a search if the score falls to this share without them.
constexpr double misledScoreShare = 0.7;

class Identification {
 public:
  explicit Identification(DynamicJob& job)
      : job_(job),
        options_(job.options),
        schedule_(job.records, job.channels.parameters, options_.ranks, options_.grid, options_.columns.transforms),
        workshop_{options_, schedule_, material_.search, *job.pool, job.status, Random(options_.seed)},
        linearSums_(job.channels.outputs),
        networkSums_(job.channels.outputs) {}

  Task run() {
    workshop_.beginStage(FitStatus::Stage::Common, 0.15, workOfSearch);
    co_await findLinear(false);
    // A far pulse may be a fault or a hammer's blow. Only the response tells.
    if (material_.hasWildInputs) {
      const double asGiven = scoreOf(bestLinear(), material_.search);
      co_await findLinear(true);
      if (scoreOf(bestLinear(), material_.search) > misledScoreShare * asGiven) co_await findLinear(false);
    }
    co_await chooseTeam();
    co_await refine();
    co_await conclude();
  }

 private:
  [[nodiscard]] const Member& bestLinear() const { return ladder_[bestOf(ladder_, material_.search)]; }

  [[nodiscard]] bool isExactlyLinear() const { return !options_.hidden && bestLinear().loss < lossOfExactModel; }

  [[nodiscard]] Index mostMembers() const { return options_.members.value_or(options_.outputLags ? 1 : usualMembers); }

  [[nodiscard]] DynamicModel modelOf(std::span<const Member> members, const Signals& signals) const {
    return assemble(members, signals, schedule_, options_, *job_.pool);
  }

  Task findLinear(bool mendsInputs) {
    co_await material_.prepare(job_.records, job_.channels, schedule_, mendsInputs);
    workshop_.horizon = material_.searchHorizon();
    Signals& search = material_.search;
    for (Index round = 0; round < 2; ++round) {
      ladder_.clear();
      co_await searchLinear(workshop_, ladder_);
      const double before = squaredErrors(bestLinear().run, search);
      screenSpikes(search, bestLinear().run);
      if (squaredErrors(bestLinear().run, search) >= misledScoreShare * before) break;
    }
    material_.adoptGaps(search);
  }

  Task chooseTeam() {
    const double workOfStep = workOfNetworkIteration(workshop_, ladder_);
    const double iterations = std::clamp(workOfSearch / workOfStep, leastSearchIterations, mostSearchIterations);
    const Index most = material_.isSampled() || isExactlyLinear() ? 1 : mostFolds;
    folds_ = static_cast<Index>(std::clamp(iterations / iterationsOfFold, 1.0, static_cast<double>(most)));
    workshop_.beginStage(FitStatus::Stage::Joint, 0.6, iterations * workOfStep);
    ladderScores_.resize(ladder_.size());
    for (Index fold = 0; fold < folds_; ++fold) co_await tryFold(fold, iterations / static_cast<double>(folds_));

    const double linearError = material_.relativeError(linearSums_);
    const double networkError = material_.relativeError(networkSums_);
    const bool isLinear = team_.empty() || !(networkError < linearError) ||
                          networkScores_ > std::log(leastNetworkGain) * static_cast<double>(folds_);
    const double enough = std::ranges::min(ladderScores_) + std::log(scoreOfLowerOrder) * static_cast<double>(folds_);
    Index lowest = 0;
    while (ladderScores_[lowest] > enough) ++lowest;
    if (isLinear) team_.assign(1, ladder_[lowest]);
    if (std::isinf(bestLinear().heldOutLoss)) co_return;
    job_.report.linearError = linearError;
    job_.report.heldOutError = isLinear ? linearError : networkError;
  }

  Task tryFold(Index fold, double iterations) {
    const Signals& search = material_.search;
    if (fold > 0) {
      material_.chooseFold(fold);
      co_await retrainLinear(workshop_, ladder_);
    }
    for (std::size_t k = 0; k < ladder_.size(); ++k) ladderScores_[k] += std::log(scoreOf(ladder_[k], search));
    ErrorSums linear(job_.channels.outputs);
    co_await addRunErrors(modelOf({&bestLinear(), 1}, search), material_, linear);
    linearSums_.merge(linear);
    if (options_.hidden == 0 || options_.activation == Activation::Identity || isExactlyLinear()) co_return;

    std::vector<Member> found;
    co_await searchNetworks(workshop_, ladder_, iterations, found);
    networkScores_ += std::log(scoreOf(found[0], search) / scoreOf(bestLinear(), search));
    keepBest(found, search, divideRoundingUp(mostMembers(), folds_), scoreToJoin * scoreOf(found[0], search));
    ErrorSums network(job_.channels.outputs);
    co_await addRunErrors(modelOf(found, search), material_, network);
    const bool fails = material_.relativeError(network) > failedErrorRatio * material_.relativeError(linear);
    networkSums_.merge(fails ? linear : network);
    if (fails) co_return;
    for (Member& member : found) team_.push_back(std::move(member));
  }

  Task trainTeam(Index iterations, Index horizon) {
    const Training training{.signals = &material_.all,
                            .pool = job_.pool,
                            .horizon = horizon,
                            .iterations = iterations,
                            .tolerance = refinementTolerance,
                            .smoothness = options_.smoothness,
                            .isFinal = true};
    co_await workshop_.trainAll(team_, training);
    sortByScore(team_, material_.all);
  }

  Task refine() {
    Signals& all = material_.all;
    std::ranges::fill(all.heldOut, 0);
    const bool isClean = team_[0].loss < lossOfCleanRecords && team_[0].redundancy > redundancyOfMisfit;
    double work = 0;
    double gaps = 0;
    for (Member& member : team_) {
      member.noise = member.hasConverged ? member.loss : 0;
      if (std::isfinite(member.heldOutLoss) && member.structure.units > 0)
        gaps += std::log(member.heldOutLoss / member.loss);
      work += workOfIteration(member.structure, all);
    }
    const bool overfits = folds_ > 1 && gaps > std::log(overfittedLossRatio) * static_cast<double>(team_.size());
    const double affordable = (isClean ? workForCleanRecords : 1) * workOfRefinement / work;
    Index iterations = options_.iterations.value_or(
        static_cast<Index>(std::clamp(affordable, leastRefinementIterations, mostRefinementIterations)));
    if (overfits && !isClean && !options_.iterations) iterations = iterationsIfOverfitted;
    const Index horizon = material_.finalHorizon();
    workshop_.beginStage(FitStatus::Stage::Final, 1,
                         work * static_cast<double>(iterations + iterationsBeforeScreening));
    co_await trainTeam(iterationsBeforeScreening, horizon);
    keepBest(team_, all, mostMembers(), HUGE_VAL);
    screenSpikes(all, team_[0].run);
    material_.adoptGaps(all);
    if (isClean) {
      for (Member& member : team_) {
        member.noise = 0;
        member.redundancy = std::min(member.redundancy, redundancyOfMisfit);
      }
      const Index last = divideRoundingUp(iterations, shareOfWholeRuns);
      co_await trainTeam(std::max<Index>(iterations - last, 1), std::max(horizon / shortRunsInWhole, shortestRun));
      iterations = last;
    }
    co_await trainTeam(iterations, horizon);
    // One member may have had luck, so in a larger team the second sets the standard.
    keepBest(team_, all, std::ssize(team_), scoreToStay * scoreOf(team_[team_.size() > 2 ? 1 : 0], all));
  }

  Task conclude() {
    DynamicModel model = modelOf(team_, material_.all);
    std::vector<Record> beginnings = material_.beginnings();
    if (beginnings.empty()) beginnings.push_back(job_.records[0]);
    co_await learnStart(model, beginnings);
    ErrorSums sums(job_.channels.outputs);
    std::ranges::fill(material_.raw.heldOut, 1);
    co_await addRunErrors(model, material_, sums);

    DynamicReport& report = job_.report;
    report.trainingError = material_.relativeError(sums);
    for (const Member& member : team_) {
      report.order = std::max(report.order, member.structure.order());
      report.hidden = std::max(report.hidden, member.structure.units);
    }
    report.heldOutPoints = material_.holdsPointsOut;
    report.outliers = material_.outliers(job_.records);
    for (Index input = 0; input < job_.channels.inputs; ++input) {
      if (material_.all.inputGauges[input].isIdle()) report.idleInputs.push_back(input);
    }
    job_.model = std::move(model);
  }

  DynamicJob& job_;
  const DynamicOptions& options_;
  Schedule schedule_;
  Material material_;
  Workshop workshop_;
  std::vector<Member> ladder_;  // the best linear model of each order
  std::vector<Member> team_;
  Index folds_ = 1;
  // Sums over the folds: of the scores' logarithms, the networks' against the linear ones'; and of held-out errors.
  std::vector<double> ladderScores_;
  double networkScores_ = 0;
  ErrorSums linearSums_;
  ErrorSums networkSums_;
};

}  // namespace

Task identify(DynamicJob& job) {
  Identification identification(job);
  co_await identification.run();
}

}  // namespace modenet::identification
