#include "modenet/varying/fit/stage_settings.h"

#include <algorithm>

#include "modenet/varying/fit/split.h"

namespace modenet {
namespace {

// At a smoothness of 1. Roughness weighs more than size, since it is what goes wrong between the nodes.
constexpr Penalty::Strength usualPrior{1, 2};

// An iteration on this much data takes some tens of milliseconds. When every row has its own parameters, it is a site.
constexpr Index sitesInSearch = 800;
constexpr Index rowsInSearch = 40'000;

// The loss of this much takes some tens of milliseconds, and cannot be paused. It is hundreds of values for each number
// of the largest model, so that more would lower an error by a small share of the noise.
constexpr Index sitesInFinalFit = 10'000;
constexpr Index rowsInFinalFit = 200'000;

// Some tens of milliseconds.
constexpr double multiplyAddsOfScoring = 1e8;

// The common network is an average of systems that differ, so it is fitted only loosely, and from few rows.
constexpr Index sitesInCommonFit = 500;
constexpr Index rowsInCommonFit = 2000;
constexpr Index commonIterations = 10;
constexpr double commonPull = 1e-3;

// Local fits only show which way each node wants to go. A strong pull keeps that a smooth function of the data.
constexpr double localPull = 1e-2;
constexpr Index firstLocalIterations = 8;
// At later sizes they start from the last model, which is near already.
constexpr Index laterLocalIterations = 3;
// In the paper's procedure they are all the fitting there is.
constexpr Index independentIterations = 100;

// Enough to rank the candidates. One of another smoothness starts from a fitted model, and so needs fewer.
constexpr Index sizeTrialIterations = 20;
constexpr Index smoothnessTrialIterations = 8;

// The final fit takes fewer iterations on more data, so that its time grows slowly; and few with a teacher, whose own
// error is larger than what more would gain.
constexpr Index mostFinalIterations = 30;
constexpr Index fewestFinalIterations = 10;
// Derived rows have no noise to stop at.
constexpr Index mostIterationsOnDerivedRows = 50;

// Adam needs more: these are one pass over the rows for a local fit, and four for the common and the final one.
constexpr Index shortAdamIterations = 16;
constexpr Index longAdamIterations = 64;

// How many times more data these sites hold than the search should take.
Index oversizeOf(const Sites& sites) {
  return std::max(divideRoundingUp(std::ssize(sites), sitesInSearch), divideRoundingUp(rowCount(sites), rowsInSearch));
}

SiteFit::Settings settingsOf(const VaryingOptions& options, Index iterations, double smoothness) {
  return {
      .iterations = iterations, .prior = {usualPrior.size, usualPrior.roughness * smoothness}, .seed = options.seed};
}

}  // namespace

Sites sitesForSearch(const Sites& training, const Architecture& architecture) {
  return suitsLeastSquares(architecture) ? thinned(training, sitesInSearch, rowsInSearch) : training;
}

Sites sitesForFinalFit(const Sites& sites, const Architecture& architecture) {
  return suitsLeastSquares(architecture) ? thinned(sites, sitesInFinalFit, rowsInFinalFit) : sites;
}

Sites sitesToScore(const Sites& heldOut, const Architecture& architecture) {
  const double rows = std::min<double>(rowsInSearch, multiplyAddsOfScoring / architecture.forwardCost());
  return thinned(heldOut, sitesInSearch, static_cast<Index>(rows) + 1);
}

Sites sitesForCommonFit(const Sites& sites, const Architecture& architecture) {
  return suitsLeastSquares(architecture) ? thinned(sites, sitesInCommonFit, rowsInCommonFit) : sites;
}

SiteFit::Settings commonFitSettings(const VaryingOptions& options, const Architecture& architecture) {
  if (!suitsLeastSquares(architecture)) return settingsOf(options, longAdamIterations, 0);
  SiteFit::Settings settings = settingsOf(options, commonIterations, 0);
  settings.pull = commonPull;
  return settings;
}

SiteFit::Settings localFitSettings(const VaryingOptions& options, const Architecture& architecture, bool isFirstSize) {
  if (!options.isJoint())
    return {.iterations = options.iterations.value_or(independentIterations), .seed = options.seed};
  const Index iterations = isFirstSize ? firstLocalIterations : laterLocalIterations;
  return {.iterations = suitsLeastSquares(architecture) ? iterations : shortAdamIterations,
          .pull = localPull,
          .seed = options.seed};
}

SiteFit::Settings sizeTrialSettings(const VaryingOptions& options, const Candidate& candidate) {
  return settingsOf(options, sizeTrialIterations, candidate.smoothness);
}

SiteFit::Settings smoothnessTrialSettings(const VaryingOptions& options, const Candidate& candidate) {
  return settingsOf(options, smoothnessTrialIterations, candidate.smoothness);
}

SiteFit::Settings finalFitSettings(const VaryingOptions& options, const Candidate& candidate, const Sites& sites,
                                   bool isTaught) {
  const Index most = isTaught ? 0 : options.areMeasured ? mostFinalIterations : mostIterationsOnDerivedRows;
  const Index affordable = suitsLeastSquares(candidate.local->architecture, parameterCount(candidate.layers))
                               ? std::max(most / oversizeOf(sites), fewestFinalIterations)
                               : longAdamIterations;
  return settingsOf(options, options.iterations.value_or(affordable), candidate.smoothness);
}

}  // namespace modenet
