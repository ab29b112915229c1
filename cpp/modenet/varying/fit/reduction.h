#pragma once

#include "modenet/varying/fit/varying_fit.h"

namespace modenet {

// Truncates a model, and refines the result: on the job's measurements if it has any, and on the model's own answers
// wherever those say nothing.
Task reduce(FitJob& job, VaryingModel parent);

}  // namespace modenet
