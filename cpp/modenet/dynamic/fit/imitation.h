#pragma once

#include "modenet/dynamic/fit/dynamic_fit.h"

namespace modenet::identification {

// The options under which a fit gives a model like this one, of these ranks.
DynamicOptions optionsToReduce(const DynamicModel& model, const Reduction& reduction, DynamicOptions options);

// Fits the job's records together with runs of a larger model, from all over its parameters' ranges. The report's
// errors are the training error on the job's records, if there are any, and the error against new runs of the larger
// model.
Task imitate(DynamicJob& job, DynamicModel teacher);

}  // namespace modenet::identification
