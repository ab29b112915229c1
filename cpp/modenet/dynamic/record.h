#pragma once

#include "modenet/tensor/tensor_product.h"

namespace modenet {

// A time record in the caller's memory.
struct Record {
  Index steps = 0;
  OperatingPoints points;           // one for the whole record, or one for each step
  const double* inputs = nullptr;   // [steps][inputs]
  const double* outputs = nullptr;  // [steps][outputs], with NaN where a sample is missing
};

// The widths of a record's arrays.
struct Channels {
  Index parameters = 0;
  Index inputs = 1;
  Index outputs = 1;

  // So many steps of a record, from `first` on.
  [[nodiscard]] Record part(const Record& record, Index first, Index steps) const {
    return {steps,
            {record.points.of(first, parameters), record.points.shared, record.points.clamp},
            record.inputs + first * inputs,
            record.outputs == nullptr ? nullptr : record.outputs + first * outputs};
  }
};

// Refuses infinity in a record's outputs. NaN is a missing sample.
void requireNoInfinity(const MatrixView<const double>& outputs, std::string_view name);

}  // namespace modenet
