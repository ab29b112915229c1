#include "modenet/varying/fit/student.h"

#include <utility>

#include "modenet/kernels/elementwise.h"
#include "modenet/varying/fit/local_fits.h"
#include "modenet/varying/fit/size_search.h"
#include "modenet/varying/fit/stage_settings.h"
#include "modenet/varying/fit/starting_weights.h"
#include "modenet/varying/grid.h"
#include "modenet/varying/stacking.h"

namespace modenet {
namespace {

// A larger model must lower the held-out loss by this share, or it is not worth its size. Many rows show a smaller gain
// through their noise: that of so many of them.
constexpr double gainOfSize = 0.05;
constexpr double gainInRows = 25;

// The smoothness that is tried on either side of 1. A smaller factor seldom shows in the held-out loss.
constexpr double smoothnessFactor = 6;

// Where most nodes have no data, the truncation of the local networks can be so many times worse than the model that
// they started from. The joint fit then takes the same directions, but starts only this far along them.
constexpr double lossOfSpoiltStart = 2;
constexpr double shareOfCautiousMove = 0.05;

// A refinement stops at this share of a negligible loss, which leaves room for the held-out loss to be the higher.
constexpr double shareOfNegligibleLoss = 0.7;

// The threads fit local networks for so long at a time.
constexpr double secondsOfLocalStep = 0.005;

// For the progress: about how much of the remaining time each stage takes. Adam's common fit is a large part of its
// job.
constexpr double shareOfCommonFit = 0.01;
constexpr double shareOfAdamCommonFit = 0.2;
constexpr double shareOfLocalFits = 0.02;
constexpr double shareOfFirstSize = 0.05;
constexpr double shareOfSmoothness = 0.15;

std::shared_ptr<Model> networkOf(const SizeSearch& sizes, const Model& scaled) {
  auto local = std::make_shared<Model>(sizes.localSpec(), std::nullopt);
  local->adoptScaling(scaled);
  return local;
}

}  // namespace

Task Student::run(SiteFit& fit) {
  while (!fit.finished()) {
    fit.step();
    status_->loss = fit.trainingLoss();
    status_->ofStage = fit.fraction();
    co_await nextStep;
  }
}

// `weights` are each node's start, and then its result.
Task Student::fitLocals(const Architecture& architecture, const Sites& sites, Tensor& weights, bool isFirstSize) {
  status_->begin(FitStatus::Stage::Local, options_->isJoint() ? shareOfLocalFits : 1);
  const Problem problem{&architecture, table_, Unknowns(architecture)};
  LocalFits locals(problem, byNode(sites, *table_, *grid_), std::move(weights),
                   localFitSettings(*options_, architecture, isFirstSize), *pool_);
  while (locals.fraction() < 1) {
    locals.resume(Deadline(secondsOfLocalStep));
    status_->ofStage = locals.fraction();
    co_await nextStep;
  }
  weights = locals.weights(sizesOf(*grid_));
}

Task Student::fitApart(const Model& scaled, const Sites& sites, Candidate& result) {
  result.local = networkOf(SizeSearch(*options_), scaled);
  const Architecture& architecture = result.local->architecture;
  Tensor weights = independentStarts(architecture, checkedSize(sizesOf(*grid_), 1, "The grid"), options_->seed);
  co_await fitLocals(architecture, sites, weights, true);
  result.layers = productsOf(stack(weights, architecture, *grid_, options_->reduction, *pool_));
}

Task Student::refine(Candidate& candidate, const Split& split, SiteFit::Settings settings) {
  const Architecture& architecture = candidate.local->architecture;
  const Problem problem{&architecture, table_, Unknowns(candidate.layers)};
  if (midpoints_) settings.midpoints = &*midpoints_;
  settings.lossTolerance = negligibleLoss_.value_or(0) * shareOfNegligibleLoss;
  const std::unique_ptr<SiteFit> fit =
      SiteFit::create(problem, split.training, problem.unknowns.pack(candidate.layers), settings, *pool_);
  co_await run(*fit);
  candidate.layers = problem.unknowns.unpack(fit->theta());
  candidate.trainingLoss = fit->trainingLoss();
  if (!split.heldOut.empty()) candidate.validationLoss = lossOf(candidate, split.heldOut);
}

double Student::lossOf(const Candidate& candidate, const Sites& sites) const {
  const Problem problem{&candidate.local->architecture, table_, Unknowns(candidate.layers)};
  std::vector<SiteProbe> probes = probesFor(problem, sites, *pool_);
  return meanLoss(probes, problem.unknowns.pack(candidate.layers).data(), sites, *pool_);
}

void Student::keep(const Candidate& candidate, Candidate& best) {
  best = candidate;
  status_->validationLoss = best.validationLoss;
  status_->smoothness = best.smoothness;
}

Task Student::searchSizes(const Model& scaled, const Split& split, Candidate& best) {
  SizeSearch sizes(*options_);
  const double margin =
      1 - std::min(gainOfSize, gainInRows / static_cast<double>(std::max<Index>(1, rowCount(split.heldOut))));
  bool goesOn = true;
  while (goesOn) {
    Candidate candidate{networkOf(sizes, scaled), {}, options_->smoothness.value_or(1)};
    const Architecture& architecture = candidate.local->architecture;
    const Index level = sizes.level();
    Tensor weights;
    if (level == 0) {
      status_->begin(FitStatus::Stage::Common,
                     suitsLeastSquares(architecture) ? shareOfCommonFit : shareOfAdamCommonFit);
      const Problem problem{&architecture, table_, Unknowns(architecture)};
      const std::unique_ptr<SiteFit> common = SiteFit::create(problem, sitesForCommonFit(split.training, architecture),
                                                              randomWeights(architecture, options_->seed),
                                                              commonFitSettings(*options_, architecture), *pool_);
      co_await run(*common);
      weights = equalStarts(common->theta(), checkedSize(sizesOf(*grid_), 1, "The grid"));
    } else {
      weights =
          widenedStarts(best.local->architecture, unstack(best.layers, *pool_), architecture, options_->seed + level);
    }
    const Tensor starts = weights;
    co_await fitLocals(architecture, split.training, weights, level == 0);

    status_->begin(FitStatus::Stage::Joint, shareOfFirstSize * static_cast<double>(level * level + 1));
    Reduction reduction = options_->reduction;
    if (!reduction.given()) {
      reduction.ranks = ranksWithin(sizes.budget(architecture, std::ssize(*grid_)),
                                    stack(weights, architecture, *grid_, {}, *pool_), best.layers);
      co_await nextStep;
    }
    candidate.layers = productsOf(stack(weights, architecture, *grid_, reduction, *pool_));
    if (suitsLeastSquares(architecture) && lossOf(candidate, split.training) > lossOfSpoiltStart * status_->loss) {
      co_await nextStep;
      addScaled(weights.data(), weights.data(), -1.0, starts.data(), weights.size());
      addScaled(weights.data(), starts.data(), shareOfCautiousMove, weights.data(), weights.size());
      candidate.layers = productsOf(stack(weights, architecture, *grid_, ranksOf(candidate.layers), *pool_));
    }
    co_await refine(candidate, split, sizeTrialSettings(*options_, candidate));
    const bool isBetter = candidate.beats(best, margin);
    if (isBetter) keep(candidate, best);
    // Neither a teacher's targets nor those that are still missed have any noise that a larger model could fit.
    const bool mustGrow = negligibleLoss_ || best.trainingLoss > reachableLoss_;
    const double rows = mustGrow ? HUGE_VAL : static_cast<double>(rowCount(table_->sites));
    goesOn = (isBetter || mustGrow) && sizes.grow(best, rows, negligibleLoss_.value_or(0));
  }
}

Task Student::searchSmoothness(const Split& split, Candidate& best) {
  if (options_->smoothness || !best.validationLoss ||
      !suitsLeastSquares(best.local->architecture, parameterCount(best.layers)))
    co_return;
  const Candidate start = best;
  for (const bool isSmoother : {true, false}) {
    Candidate candidate = start;
    candidate.smoothness = isSmoother ? smoothnessFactor : 1 / smoothnessFactor;
    status_->begin(FitStatus::Stage::Joint, shareOfSmoothness);
    co_await refine(candidate, split, smoothnessTrialSettings(*options_, candidate));
    if (candidate.beats(best, 1)) keep(candidate, best);
  }
}

}  // namespace modenet
