#include "modenet/dynamic/record.h"

#include <cmath>

#include "modenet/core/error.h"

namespace modenet {

void requireNoInfinity(const MatrixView<const double>& outputs, std::string_view name) {
  for (Index i = 0; i < outputs.rows * outputs.cols; ++i) {
    if (!std::isinf(outputs.data[i])) continue;
    fail(ErrorKind::Value, {name, " holds ", outputs.data[i], " at [", i / outputs.cols, ", ", i % outputs.cols,
                            "]. Write NaN for a missing sample."});
  }
}

}  // namespace modenet
