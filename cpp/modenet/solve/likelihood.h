#pragma once

#include "modenet/solve/gaussian_process.h"

// Chooses a Gaussian process's hyperparameters, for points whose coordinates each span about −1 to 1.
namespace modenet {

GaussianProcess::Hyperparameters usualHyperparameters(Index dimensions);

// The process's cost, plus that of a weak prior around the usual hyperparameters, which keeps them sane on few rows.
double posteriorCost(const GaussianProcess& process);

// Lowers that cost by Newton steps from the process's own hyperparameters. It leaves the process inverted.
Task maximizeLikelihood(GaussianProcess& process, ThreadPool& pool);

}  // namespace modenet
