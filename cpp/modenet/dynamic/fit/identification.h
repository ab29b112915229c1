#pragma once

#include "modenet/dynamic/fit/dynamic_fit.h"

namespace modenet::identification {

// All the stages of a fit, from the records to the model and its report.
Task identify(DynamicJob& job);

}  // namespace modenet::identification
