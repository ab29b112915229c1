#pragma once

#include "modenet/varying/fit/varying_fit.h"

namespace modenet {

// The stages of a fit, in their order: a survey of the table, its teacher, the student, and the report.
Task fitTable(FitJob& job);

}  // namespace modenet
