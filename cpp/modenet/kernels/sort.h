#pragma once

#include "modenet/core/matrix_view.h"

namespace modenet {

// Sorts each column of a matrix with contiguous rows, in rising order. Batcher's merge exchange makes the same
// comparisons whatever the data, so neighbouring columns share each one in a packet. On many short columns that is
// several times as fast as std::sort.
void sortColumns(const MatrixView<double>& matrix);

}  // namespace modenet
