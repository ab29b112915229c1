#pragma once

#include "modenet/dynamic/fit/workshop.h"

namespace modenet::identification {

// Grows networks from the linear models of each order, in about so many iterations. Gives several, the best first.
Task searchNetworks(Workshop& workshop, const std::vector<Member>& ladder, double iterations,
                    std::vector<Member>& found);

// That of one of those iterations.
double workOfNetworkIteration(Workshop& workshop, const std::vector<Member>& ladder);

}  // namespace modenet::identification
