#include "modenet/varying/dynamics.h"

#include <algorithm>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {

void Dynamics::validate() const {
  requireValue(inputLags >= 0 && inputLags <= 64, "inputLags", static_cast<double>(inputLags), "from 0 to 64");
  requireValue(outputLags >= 1 && outputLags <= 64, "outputLags", static_cast<double>(outputLags), "from 1 to 64");
  requireValue(inputs >= 1 && inputs <= 1024, "The number of inputs", static_cast<double>(inputs), "from 1 to 1024");
  requireValue(outputs >= 1 && outputs <= 1024, "The number of outputs", static_cast<double>(outputs),
               "from 1 to 1024");
}

void Dynamics::writeRegressors(const double* u, const double* y, Index step, double* to) const {
  const auto back = [step](const double* series, Index width, Index lag) {
    return series + std::max<Index>(step - lag, 0) * width;
  };
  for (Index lag = 1; lag <= outputLags; ++lag) {
    for (Index j = 0; j < outputs; ++j)
      *to++ = lag == 1 ? back(y, outputs, 1)[j] : back(y, outputs, lag - 1)[j] - back(y, outputs, lag)[j];
  }
  for (Index lag = 0; lag <= inputLags; ++lag) {
    for (Index j = 0; j < inputs; ++j) *to++ = back(u, inputs, lag)[j];
  }
}

LaggedRows::LaggedRows(const std::vector<Record>& records, const std::vector<const double*>& outputs, Index axes,
                       Dynamics& dynamics) {
  dynamics.validate();
  const Index history = std::max(dynamics.inputLags, dynamics.outputLags);
  double rows = 0;
  for (std::size_t r = 0; r < records.size(); ++r) {
    const Record& record = records[r];
    if (record.steps <= history)
      fail(ErrorKind::Shape,
           {"records[", r, "] has ", record.steps, " steps, but these lags need more than ", history, "."});
    const auto requireFiniteSeries = [&](const double* values, Index steps, Index width, const char* name) {
      requireFinite<double>({values, values + steps * width}, Shape{steps, width}, join({"records[", r, "].", name}));
    };
    requireFiniteSeries(record.parameters, record.moves ? record.steps : 1, axes, "parameters");
    requireFiniteSeries(record.inputs, record.steps, dynamics.inputs, "inputs");
    requireFiniteSeries(outputs[r], record.steps, dynamics.outputs, "outputs");
    rows += static_cast<double>(record.steps);
  }
  requireFits(rows * static_cast<double>(dynamics.regressors()) * sizeof(float), "The table of lagged values");
  if (dynamics.rest.empty()) {
    dynamics.rest.resize(dynamics.outputs);
    for (const double* y : outputs)
      addScaled(dynamics.rest.data(), dynamics.rest.data(), 1 / static_cast<double>(outputs.size()), y,
                dynamics.outputs);
  }

  std::vector<double> regressors(dynamics.regressors());
  for (std::size_t r = 0; r < records.size(); ++r) {
    for (Index t = history; t < records[r].steps; ++t) {
      for (Index axis = 0; axis < axes; ++axis)
        parameters.push_back(records[r].parameters[(records[r].moves ? t * axes : 0) + axis]);
      dynamics.writeRegressors(records[r].inputs, outputs[r], t, regressors.data());
      for (const double value : regressors) inputs.push_back(static_cast<float>(value));
      for (Index j = 0; j < dynamics.outputs; ++j) {
        targets.push_back(static_cast<float>(outputs[r][t * dynamics.outputs + j] - regressors[j]));
      }
    }
  }
}

void simulate(VaryingModel& model, const Dynamics& dynamics, const Record& record, Index known, double* outputs) {
  const Index width = dynamics.outputs;
  requireFinite<double>({record.inputs, record.inputs + record.steps * dynamics.inputs},
                        Shape{record.steps, dynamics.inputs}, "inputs");
  requireFinite<double>({outputs, outputs + known * width}, Shape{known, width}, "initialOutputs");
  if (known == 0 && record.steps > 0) std::ranges::copy(dynamics.rest, outputs);
  std::vector<double> regressors(dynamics.regressors());
  for (Index t = std::max<Index>(known, 1); t < record.steps; ++t) {
    double* y = outputs + t * width;
    dynamics.writeRegressors(record.inputs, outputs, t, regressors.data());
    model.predict(record.parameters + (record.moves ? t * model.axisCount() : 0), 0, regressors.data(), 1, y);
    for (Index j = 0; j < width; ++j) y[j] += regressors[j];
    if (!allFinite(y, width)) fail(ErrorKind::Divergence, {"The simulation grew without bound at step ", t, "."});
  }
}

}  // namespace modenet
