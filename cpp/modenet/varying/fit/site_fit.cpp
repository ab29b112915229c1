#include "modenet/varying/fit/site_fit.h"

#include <algorithm>
#include <utility>

#include "modenet/varying/fit/least_squares_fit.h"
#include "modenet/varying/fit/stochastic_fit.h"

namespace modenet {
namespace {

// Past these sizes, one factorization or one site's Gram matrix takes longer than a fit may go without a pause.
constexpr Index mostUnknowns = 1700;
constexpr Index mostLocalWeights = 400;

// If the penalty were much more of the loss than this, shrinking the weights to nothing would pay better than fitting.
constexpr double largestPenaltyShare = 0.1;

}  // namespace

bool suitsLeastSquares(const Architecture& architecture, Index unknowns) {
  return !architecture.spec().classifies && unknowns <= mostUnknowns &&
         architecture.parameterCount() <= mostLocalWeights;
}

std::unique_ptr<SiteFit> SiteFit::create(const Problem& problem, Sites sites, std::vector<double> theta,
                                         const Settings& settings, ThreadPool& pool) {
  if (suitsLeastSquares(*problem.architecture, problem.unknowns.size()))
    return std::make_unique<LeastSquaresFit>(problem, std::move(sites), std::move(theta), settings, pool);
  return std::make_unique<StochasticFit>(problem, std::move(sites), std::move(theta), settings, pool);
}

SiteFit::SiteFit(const Problem& problem, Sites sites, std::vector<double> start, const Settings& settings,
                 ThreadPool& pool)
    : problem_(&problem),
      sites_(std::move(sites)),
      start_(std::move(start)),
      settings_(settings),
      pool_(&pool),
      probes_(probesFor(problem, sites_, pool)),
      penalty_(problem.unknowns) {}

Penalty::Strength SiteFit::strengthAt(const double* theta, double loss) const {
  const double values =
      static_cast<double>(rowCount(sites_)) * static_cast<double>(problem_->architecture->output().size());
  const double share = loss * std::min(largestPenaltyShare, static_cast<double>(start_.size()) / values);
  return {share * settings_.prior.size / (1 + penalty_.value(theta, {1, 0})),
          share * settings_.prior.roughness / (1 + penalty_.value(theta, {0, 1}))};
}

}  // namespace modenet
