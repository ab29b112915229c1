#pragma once

#include <vector>

#include "modenet/core/extent.h"

namespace modenet {

// A size for each element of a sample that is its line's times its column's, and at least the one in `sizes`, but no
// larger than that needs. Sizes of zero say nothing; a line or column that has only those is left at zero.
std::vector<double> separableCover(const std::vector<double>& sizes, Extent extent);

}  // namespace modenet
