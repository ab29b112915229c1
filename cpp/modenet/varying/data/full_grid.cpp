#include "modenet/varying/data/full_grid.h"

#include <algorithm>

#include "modenet/varying/grid.h"
#include "modenet/varying/uncertainty.h"

namespace modenet {
namespace {

// A node of a full grid has so many rows, which span this share of each input's range.
constexpr Index rowsOfFullNode = 8;
constexpr double spanOfFullNode = 0.7;
// A spline overshoots in a gap that is many times as wide as another.
constexpr double unevennessOfFullGrid = 4;

}  // namespace

bool isFullGrid(const Survey& survey, std::span<const Transform> transforms) {
  const Tensor rows = survey.transformed(transforms.first(survey.layout.firstOutput()));
  const Tensor points = survey.pointsOf(rows);
  const Grid grid = findGrid(points.matrix());
  if (points.rows() * rowsOfFullNode > rows.rows() || unevennessOf(grid) > unevennessOfFullGrid) return false;
  Shape nodeOfRow(rows.rows());
  for (Index row = 0; row < rows.rows(); ++row) nodeOfRow[row] = nearestNode(grid, rows.row(row));
  const Tensor whole = frameOf(rows);
  for (Index node = 0; node < checkedSize(sizesOf(grid), 1, "The grid"); ++node) {
    const Index count = std::ranges::count(nodeOfRow, node);
    if (count < rowsOfFullNode) return false;
    Tensor own({count, rows.cols()});
    for (Index row = 0, next = 0; next < count; ++row) {
      if (nodeOfRow[row] == node) std::copy_n(rows.row(row), rows.cols(), own.row(next++));
    }
    const Tensor frame = frameOf(own);
    for (Index j = survey.layout.axes; j < rows.cols(); ++j) {
      if (frame.row(1)[j] < spanOfFullNode * whole.row(1)[j]) return false;
    }
  }
  return true;
}

}  // namespace modenet
