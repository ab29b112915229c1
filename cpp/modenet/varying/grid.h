#pragma once

#include "modenet/tensor/tensor_product.h"

namespace modenet {

// The knots of each parameter, from the distinct operating points, [points, parameters]. They are the parameter's own
// values where those repeat; the centres of their clusters where they jitter around set points; and otherwise a few
// even ones. The first and last always span every point.
// `lengths`, if given, are the distances over which the outputs change their course; gaps that are wide beside them get
// more knots.
Grid findGrid(const MatrixView<const double>& points, std::span<const double> lengths = {});

// The row-major index of the grid point nearest to `point`.
Index nearestNode(const Grid& grid, const double* point);

std::vector<double> pointOfNode(const Grid& grid, Index node);

// The largest ratio of two gaps along one axis.
double unevennessOf(const Grid& grid);

Shape sizesOf(const Grid& grid);

}  // namespace modenet
