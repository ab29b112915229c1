#include "modenet/dynamic/dynamic_fit.h"

#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {
namespace {

void requireFittable(std::span<const Record> records, Index axes, const Lags& lags) {
  lags.validate();
  double rows = 0;
  for (std::size_t r = 0; r < records.size(); ++r) {
    const Record& record = records[r];
    if (record.steps <= lags.history()) {
      fail(ErrorKind::Shape,
           {"records[", r, "] has ", record.steps, " steps, but these lags need more than ", lags.history(), "."});
    }
    const auto requireFiniteSeries = [&](const double* values, Index steps, Index width, const char* name) {
      requireFinite({values, steps, width}, join({"records[", r, "].", name}));
    };
    requireFiniteSeries(record.points.values, record.points.shared ? 1 : record.steps, axes, "parameters");
    requireFiniteSeries(record.inputs, record.steps, lags.inputs, "inputs");
    requireFiniteSeries(record.outputs, record.steps, lags.outputs, "outputs");
    rows += static_cast<double>(record.steps);
  }
  requireFits(rows * static_cast<double>(lags.regressors()) * sizeof(float), "The table of lagged values");
}

VaryingOptions forLags(VaryingOptions options, const Lags& lags, const NetworkSpec& network) {
  lags.requireMatch(network);
  options.areMeasured = false;
  return options;
}

}  // namespace

DynamicFit::LaggedRows::LaggedRows(std::span<const Record> records, Index axisCount, const Lags& lags)
    : axes(axisCount) {
  requireFittable(records, axes, lags);
  std::vector<double> regressors(lags.regressors());
  for (const Record& record : records) {
    for (Index t = lags.history(); t < record.steps; ++t) {
      for (Index axis = 0; axis < axes; ++axis) parameters.push_back(record.points.of(t, axes)[axis]);
      lags.writeRegressors(record.inputs, record.outputs, t, regressors.data());
      for (const double value : regressors) inputs.push_back(static_cast<float>(value));
      for (Index j = 0; j < lags.outputs; ++j)
        steps.push_back(static_cast<float>(record.outputs[t * lags.outputs + j] - regressors[j]));
    }
  }
}

Measurements DynamicFit::LaggedRows::measurements() const {
  if (parameters.empty()) return {};
  return {{std::ssize(parameters) / axes, inputs.data(), steps.data()}, parameters.data(), axes};
}

DynamicFit::DynamicFit(std::span<const Record> records, Index axes, const Lags& lags, VaryingOptions options,
                       ThreadPool& pool)
    : lags_(lags),
      rows_(records, axes, lags),
      job_(rows_.measurements(), forLags(options, lags, options.local), pool),
      rest_(lags.outputs) {
  // A record is taken to start at rest.
  for (const Record& record : records)
    addScaled(rest_.data(), rest_.data(), 1 / static_cast<double>(records.size()), record.outputs, lags.outputs);
}

DynamicFit::DynamicFit(std::span<const Record> records, const DynamicModel& model, VaryingOptions options,
                       ThreadPool& pool)
    : lags_(model.lags()),
      rows_(records, model.network().axisCount(), lags_),
      job_(rows_.measurements(), model.network(),
           forLags(std::move(options), lags_, model.network().local()->architecture.spec()), pool),
      rest_(model.rest()) {}

}  // namespace modenet
