#pragma once

#include <vector>

#include "modenet/varying/varying_model.h"

namespace modenet {

// A time record in the caller's memory.
struct Record {
  Index steps = 0;
  double* parameters = nullptr;  // [axes], or [steps][axes] if they move
  bool moves = false;
  const double* inputs = nullptr;
};

// How a dynamic system is posed as a static one (NARX). The network takes
//   y[t−1], the differences y[t−1] − y[t−2], …, y[t−outputLags+1] − y[t−outputLags], and u[t], …, u[t−inputLags],
// and gives the step y[t] − y[t−1]. Successive outputs are nearly equal, so differences keep the network from spending
// its precision on copying one.
struct Dynamics {
  Index inputs = 1;
  Index outputs = 1;
  Index inputLags = 2;
  Index outputLags = 2;
  std::vector<double> rest;  // where a run starts unless it is told

  void validate() const;
  [[nodiscard]] Index regressors() const { return outputLags * outputs + (inputLags + 1) * inputs; }

  // Steps before the first repeat it.
  void writeRegressors(const double* u, const double* y, Index step, double* to) const;
};

// Rows for a static fit, from records with their outputs.
struct LaggedRows {
  // Gives dynamics that have no state of rest the mean of the records' first outputs.
  LaggedRows(const std::vector<Record>& records, const std::vector<const double*>& outputs, Index axes,
             Dynamics& dynamics);

  std::vector<double> parameters;
  std::vector<float> inputs;
  std::vector<float> targets;
};

// Runs free. The first `known` steps of `outputs` are given; with none, the run starts at rest.
void simulate(VaryingModel& model, const Dynamics& dynamics, const Record& record, Index known, double* outputs);

}  // namespace modenet
