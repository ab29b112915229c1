#include "modenet/dynamic/dynamic_model.h"

#include <algorithm>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {

DynamicModel::DynamicModel(VaryingModel network, const Lags& lags, std::vector<double> rest)
    : network_(std::move(network)), lags_(lags), rest_(std::move(rest)) {
  lags.validate();
  if (std::ssize(rest_) != lags.outputs) fail(ErrorKind::Shape, {"dynamics.rest must have a value for each output."});
  lags.requireMatch(network_.local()->architecture.spec());
}

void DynamicModel::simulate(const Record& record, Index known, double* outputs) {
  const Index width = lags_.outputs;
  network_.requireInRange(record.points, record.steps);
  requireFinite({record.inputs, record.steps, lags_.inputs}, "inputs");
  requireFinite({outputs, known, width}, "initialOutputs");
  if (known == 0 && record.steps > 0) std::ranges::copy(rest_, outputs);
  std::vector<double> regressors(lags_.regressors());
  for (Index t = std::max<Index>(known, 1); t < record.steps; ++t) {
    double* y = outputs + t * width;
    lags_.writeRegressors(record.inputs, outputs, t, regressors.data());
    const double* step =
        network_.answerAt(record.points.of(t, network_.axisCount()), regressors.data(), record.points.clamp);
    for (Index j = 0; j < width; ++j) y[j] = step[j] + regressors[j];
    if (!allFinite(y, width)) fail(ErrorKind::Divergence, {"The simulation grew without bound at step ", t, "."});
  }
}

Errors DynamicModel::evaluate(std::span<const Record> records) {
  ErrorSums sums(lags_.outputs);
  for (const Record& record : records) {
    std::vector<double> run(record.outputs, record.outputs + record.steps * lags_.outputs);
    simulate(record, std::min(lags_.history(), record.steps), run.data());
    requireFinite({record.outputs, record.steps, lags_.outputs}, "outputs");
    for (Index t = 0; t < record.steps; ++t) sums.add(&run[t * lags_.outputs], record.outputs + t * lags_.outputs);
  }
  return sums.errors();
}

}  // namespace modenet
