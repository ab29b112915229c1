#pragma once

#include "modenet/tensor/tensor_product.h"

namespace modenet {

// The knots of each parameter, from the distinct operating points, [points, parameters]. They are the parameter's own
// values where those repeat; the centres of their clusters where they jitter around set points; and otherwise a few
// even ones. The first and last always span every point.
Grid findGrid(const Tensor& points);

// The row-major index of the grid point nearest to `point`.
Index nearestNode(const Grid& grid, const double* point);

Shape sizesOf(const Grid& grid);

}  // namespace modenet
