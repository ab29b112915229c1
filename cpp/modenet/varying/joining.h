#pragma once

#include <vector>

#include "modenet/varying/varying_model.h"

namespace modenet {

// Joins networks of one structure, one for each node of the grid in row-major order. Each is first given the scaling
// of the middle one and, if `aligns`, aligned with its neighbours; neither changes what it computes.
VaryingModel joinLocalModels(const Grid& grid, const std::vector<const Model*>& models, const Reduction& reduction,
                             bool aligns, ThreadPool& pool, std::vector<std::string> names = {});

}  // namespace modenet
