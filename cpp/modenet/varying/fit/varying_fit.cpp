#include "modenet/varying/fit/varying_fit.h"

#include <utility>

#include "modenet/core/error.h"
#include "modenet/varying/fit/reduction.h"
#include "modenet/varying/fit/table_fit.h"

namespace modenet {

VaryingFit::VaryingFit(const Measurements& measurements, VaryingOptions options, ThreadPool& pool)
    : job_{measurements, std::move(options), &pool}, task_(fitTable(job_)) {
  const Architecture architecture(job_.options.local);
  measurements.validate(architecture.spec());
  job_.options.validate(architecture, measurements.axes);
}

VaryingFit::VaryingFit(const Measurements& measurements, const VaryingModel& model, VaryingOptions options,
                       ThreadPool& pool)
    : job_{measurements, std::move(options), &pool}, task_(reduce(job_, model)) {
  const Architecture& architecture = model.local()->architecture;
  job_.options.validate(architecture, model.axisCount());
  if (measurements.parameters != nullptr) measurements.validate(architecture.spec());
}

void VaryingFit::resume(Deadline deadline) {
  while (!finished()) {
    task_.step();
    if (deadline.passed()) return;
  }
}

VaryingModel VaryingFit::model() const {
  if (!job_.model) fail(ErrorKind::Value, {"The fit has not finished."});
  return *job_.model;
}

}  // namespace modenet
