#pragma once

#include "modenet/tensor/tensor_product.h"

namespace modenet {

// A time record in the caller's memory.
struct Record {
  Index steps = 0;
  OperatingPoints points;           // one for the whole record, or one for each step
  const double* inputs = nullptr;   // [steps][inputs]
  const double* outputs = nullptr;  // [steps][outputs]; a simulation does not read them
};

}  // namespace modenet
