#include "modenet/dynamic/fit/dynamic_fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/dynamic/fit/identification.h"
#include "modenet/dynamic/fit/imitation.h"

namespace modenet {
namespace {

// A record's first steps only tell its state.
constexpr Index leastRecordSteps = 3;
// With fewer samples of an output, even a first-order lag would only copy them.
constexpr Index leastOutputSamples = 10;

void requireSoundRecords(const DynamicJob& job) {
  const auto [axes, inputs, outputs] = job.channels;
  job.options.validate(job.channels);
  const Lags lags{outputs, job.options.givenInputLags(job.channels), job.options.outputLags.value_or(1)};
  const Index least = std::max(leastRecordSteps, lags.history() + 1);
  for (const Record& record : job.records) {
    const std::string name = join({"records[", &record - job.records.data(), "]"});
    if (record.steps < least)
      fail(ErrorKind::Shape, {name, " has ", record.steps, " steps, but it needs ", least, "."});
    requireFinite({record.points.values, record.points.shared ? 1 : record.steps, axes}, name + ".parameters");
    requireFinite({record.inputs, record.steps, inputs}, name + ".inputs");
    requireNoInfinity({record.outputs, record.steps, outputs}, name + ".outputs");
  }
}

void requireEnoughSamples(const DynamicJob& job) {
  const Index outputs = job.channels.outputs;
  for (Index j = 0; j < outputs; ++j) {
    Index samples = 0;
    for (const Record& record : job.records) {
      for (Index t = 0; t < record.steps && samples < leastOutputSamples; ++t)
        samples += std::isnan(record.outputs[t * outputs + j]) ? 0 : 1;
    }
    if (samples < leastOutputSamples) {
      fail(ErrorKind::Shape, {job.options.columns.nameOfOutput(j), " has ", samples,
                              " samples in all, but a fit needs ", leastOutputSamples, "."});
    }
  }
}

}  // namespace

DynamicFit::DynamicFit(std::vector<Record> records, const Channels& channels, DynamicOptions options, ThreadPool& pool)
    : job_{std::move(records), channels, std::move(options), &pool}, task_(identification::identify(job_)) {
  requireSoundRecords(job_);
  requireEnoughSamples(job_);
}

DynamicFit::DynamicFit(std::vector<Record> records, const DynamicModel& model, const Reduction& reduction,
                       DynamicOptions options, ThreadPool& pool)
    : job_{std::move(records), model.channels(), identification::optionsToReduce(model, reduction, std::move(options)),
           &pool},
      task_(identification::imitate(job_, model)) {
  requireSoundRecords(job_);
  for (const Record& record : job_.records) model.network().requireInRange(record.points, record.steps);
}

void DynamicFit::resume(Deadline deadline) {
  while (!finished()) {
    task_.step();
    if (deadline.passed()) return;
  }
}

DynamicModel DynamicFit::model() const {
  if (!job_.model) fail(ErrorKind::Value, {"The fit has not finished."});
  return *job_.model;
}

}  // namespace modenet
