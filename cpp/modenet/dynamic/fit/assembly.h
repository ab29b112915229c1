#pragma once

#include <span>

#include "modenet/dynamic/dynamic_model.h"
#include "modenet/dynamic/fit/member.h"
#include "modenet/dynamic/fit/options.h"

namespace modenet::identification {

// The model whose output is the mean of the members', which were last fitted to these signals. Its network takes the
// lags of the options, whether or not a member reads them. It starts as the stretches do, on average.
DynamicModel assemble(std::span<const Member> members, const Signals& signals, const Schedule& schedule,
                      const DynamicOptions& options, ThreadPool& pool);

}  // namespace modenet::identification
