#pragma once

#include "modenet/dynamic/fit/workshop.h"

namespace modenet::identification {

// Finds the best linear model of each order, from the lowest to a little past the best; or of the order that is given.
Task searchLinear(Workshop& workshop, std::vector<Member>& ladder);

// Fits them again, after other rows have been held out.
Task retrainLinear(Workshop& workshop, std::vector<Member>& ladder);

}  // namespace modenet::identification
