#include "modenet/scaling/separable.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/matrix_view.h"

namespace modenet {
namespace {

// Each row takes its largest size, and each column the largest share of that. Returns the cover's slack, as a sum of
// logarithms.
double coverByRows(const MatrixView<double>& cover, const MatrixView<const double>& sizes) {
  std::vector<double> rows(sizes.rows);
  std::vector<double> cols(sizes.cols);
  for (Index i = 0; i < sizes.rows; ++i) {
    for (Index j = 0; j < sizes.cols; ++j) rows[i] = std::max(rows[i], sizes(i, j));
    for (Index j = 0; rows[i] > 0 && j < sizes.cols; ++j) cols[j] = std::max(cols[j], sizes(i, j) / rows[i]);
  }
  double slack = 0;
  for (Index i = 0; i < sizes.rows; ++i) {
    for (Index j = 0; j < sizes.cols; ++j) {
      cover(i, j) = rows[i] * cols[j];
      if (sizes(i, j) > 0) slack += std::log(cover(i, j) / sizes(i, j));
    }
  }
  return slack;
}

}  // namespace

std::vector<double> separableCover(const std::vector<double>& sizes, Extent extent) {
  if (extent.lines() == 1 || extent.cols == 1) return sizes;
  // Either the lines or the columns may be what has units of its own, so both are tried first.
  const MatrixView<const double> matrix{sizes.data(), extent.lines(), extent.cols};
  std::vector<double> byLines(sizes.size());
  std::vector<double> byCols(sizes.size());
  const double lineSlack = coverByRows({byLines.data(), matrix.rows, matrix.cols}, matrix);
  const double colSlack =
      coverByRows(MatrixView<double>{byCols.data(), matrix.rows, matrix.cols}.transposed(), matrix.transposed());
  return lineSlack <= colSlack ? byLines : byCols;
}

}  // namespace modenet
