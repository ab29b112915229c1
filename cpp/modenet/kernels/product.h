#pragma once

#include <cstdint>

#include "modenet/core/matrix_view.h"

namespace modenet {

enum class Write : std::uint8_t { Replace, Add };

// c = a·b, or c += a·b, for float and double, on the calling thread. Allocates nothing.
// Any operand may be transposed or a block; c must have one unit stride, and must not overlap a or b.
template <typename T>
void multiply(const MatrixView<T>& c, const ConstMatrixView<T>& a, const ConstMatrixView<T>& b,
              Write write = Write::Replace);

}  // namespace modenet
