#include "modenet/solve/likelihood.h"

#include <algorithm>
#include <cmath>

#include "modenet/kernels/elementwise.h"
#include "modenet/linalg/cholesky.h"

namespace modenet {
namespace {

// The prior is a bell curve in each logarithm: a length is within a factor of 4.5 of half the range, and the noise
// within a factor of 55 of a twentieth of the signal, two times out of three.
constexpr double usualLogNoise = -3;
constexpr double spreadOfLogLength = 1.5;
constexpr double spreadOfLogNoise = 4;

// The Hessian holds only nearby, so no logarithm moves further in one step.
constexpr double longestLogStep = 1.5;
constexpr int mostNewtonSteps = 20;
// A step that fails is cut to a third, so many times.
constexpr int mostCuts = 3;
// A gain of less than this in log likelihood is far inside the hyperparameters' own uncertainty.
constexpr double leastLikelihoodGain = 0.3;

struct Prior {
  double centre;
  double precision;
};

Prior priorOf(Index index, Index dimensions) {
  return index < dimensions ? Prior{0, 1 / (spreadOfLogLength * spreadOfLogLength)}
                            : Prior{usualLogNoise, 1 / (spreadOfLogNoise * spreadOfLogNoise)};
}

// Returns the step to subtract, or nothing if it promises too little.
std::vector<double> newtonStep(const GaussianProcess& process, ThreadPool& pool) {
  auto [gradient, hessian] = process.derivatives();
  for (Index j = 0; j < hessian.rows(); ++j) {
    const Prior prior = priorOf(j, process.dimensions());
    gradient[j] += prior.precision * (process.hyperparameters()[j] - prior.centre);
    hessian.row(j)[j] += prior.precision;
  }
  if (!factorCholesky(hessian.matrix(), pool)) return {};
  std::vector<double> step = gradient;
  solveCholesky(hessian.matrix(), step.data());
  if (!(dot(step.data(), gradient.data(), hessian.rows()) / 2 > leastLikelihoodGain)) return {};
  double longest = longestLogStep;
  for (const double change : step) longest = std::max(longest, std::abs(change));
  scale(step.data(), longestLogStep / longest, hessian.rows());
  return step;
}

}  // namespace

GaussianProcess::Hyperparameters usualHyperparameters(Index dimensions) {
  GaussianProcess::Hyperparameters usual(dimensions + 1);
  usual.back() = usualLogNoise;
  return usual;
}

double posteriorCost(const GaussianProcess& process) {
  double cost = process.cost();
  for (Index j = 0; j <= process.dimensions(); ++j) {
    const Prior prior = priorOf(j, process.dimensions());
    const double distance = process.hyperparameters()[j] - prior.centre;
    cost += prior.precision * distance * distance / 2;
  }
  return cost;
}

Task maximizeLikelihood(GaussianProcess& process, ThreadPool& pool) {
  co_await process.factor();
  double gain = HUGE_VAL;
  for (int steps = 0;; ++steps) {
    co_await process.invert();
    if (steps == mostNewtonSteps || !(gain > leastLikelihoodGain)) break;
    std::vector<double> step = newtonStep(process, pool);
    if (step.empty()) break;
    const double before = posteriorCost(process);
    const GaussianProcess::Hyperparameters start = process.hyperparameters();
    GaussianProcess::Hyperparameters next = start;
    gain = 0;
    for (int cuts = 0; cuts <= mostCuts && !(gain > 0); ++cuts) {
      addScaled(next.data(), start.data(), -1.0, step.data(), std::ssize(step));
      co_await process.factor(next);
      gain = before - posteriorCost(process);
      scale(step.data(), 1.0 / 3, std::ssize(step));
    }
  }
}

}  // namespace modenet
