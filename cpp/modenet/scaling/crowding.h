#pragma once

#include <vector>

namespace modenet {

// How unlikely it is that two or more values, drawn at random from `population`, lie as close together as `values` do:
// minus the logarithm of a bound on that chance.
double evidenceOfCrowding(std::vector<double> values, const std::vector<double>& population);

}  // namespace modenet
