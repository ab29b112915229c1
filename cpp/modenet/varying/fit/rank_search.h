#pragma once

#include "modenet/varying/fit/student.h"

namespace modenet {

// Refines `best`, a truncation of the parent, on the split's training sites.
//
// A truncation may start in a poor valley, so that a model of lower ranks, which this one could equal, ends better. So
// lower ranks are tried for as long as they come close; if one wins, it is given the missing ranks and refined again.
Task refineReduced(Student& student, const VaryingModel& parent, const Split& split, const VaryingOptions& options,
                   FitStatus& status, Candidate& best);

}  // namespace modenet
