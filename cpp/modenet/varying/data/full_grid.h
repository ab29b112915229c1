#pragma once

#include "modenet/varying/data/survey.h"

namespace modenet {

// Whether the survey's grid is about even, and every node has a whole sweep of the inputs.
bool isFullGrid(const Survey& survey, std::span<const Transform> transforms);

}  // namespace modenet
