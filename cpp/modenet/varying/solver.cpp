#include "modenet/varying/solver.h"

#include <algorithm>
#include <utility>

#include "modenet/varying/levenberg_marquardt.h"
#include "modenet/varying/stochastic_descent.h"

namespace modenet {

// Past these sizes one factorization takes longer than a fit may go without a pause.
bool Solver::isSmall(const Architecture& architecture, Index unknowns) {
  return !architecture.spec().classifies && unknowns <= 1700 && architecture.parameterCount() <= 400;
}

std::unique_ptr<Solver> Solver::create(const Problem& problem, Sites sites, std::vector<double> theta,
                                       const SolverSettings& settings, ThreadPool& pool) {
  if (isSmall(*problem.architecture, problem.unknowns.size())) {
    return std::make_unique<LevenbergMarquardt>(problem, std::move(sites), std::move(theta), settings, pool);
  }
  return std::make_unique<StochasticDescent>(problem, std::move(sites), std::move(theta), settings, pool);
}

Solver::Solver(const Problem& problem, Sites sites, std::vector<double> theta, const SolverSettings& settings,
               ThreadPool& pool)
    : problem_(&problem),
      sites_(std::move(sites)),
      theta_(std::move(theta)),
      start_(theta_),
      settings_(settings),
      pool_(&pool),
      probes_(probesFor(problem, sites_, pool)),
      penalty_(problem.unknowns) {}

Penalty::Strength Solver::strength() const {
  const double values =
      static_cast<double>(rowCount(sites_)) * static_cast<double>(problem_->architecture->output().size());
  // Much past a tenth, shrinking the weights to nothing would pay better than fitting the data.
  const double share = loss_ * std::min(0.1, static_cast<double>(theta_.size()) / values);
  return {share * settings_.prior.size / (1 + penalty_.value(theta_.data(), {1, 0})),
          share * settings_.prior.roughness / (1 + penalty_.value(theta_.data(), {0, 1}))};
}

}  // namespace modenet
