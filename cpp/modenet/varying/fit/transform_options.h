#pragma once

#include "modenet/varying/data/survey.h"
#include "modenet/varying/fit/options.h"

namespace modenet {

// For each column: the transform that the options set, or those that its values suggest if a teacher is to choose, or
// none. Refuses a logarithm that was set for a column with a value that is not positive.
std::vector<std::vector<Transform>> transformCandidates(const VaryingOptions& options, const Measurements& measurements,
                                                        const Survey& survey, const Columns& columns, bool chooses);

}  // namespace modenet
