#pragma once

#include "modenet/linalg/tensor.h"

namespace modenet {

// The column for each row of a square matrix that gives the largest total, each column being used once.
Shape bestAssignment(const Tensor& scores);

}  // namespace modenet
