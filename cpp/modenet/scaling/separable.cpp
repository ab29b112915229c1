#include "modenet/scaling/separable.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/matrix_view.h"

namespace modenet {
namespace {

// Each row takes its largest size, and each column the largest share of that. Returns the logarithm of the product of
// the cover's sizes.
double coverByRows(const MatrixView<double>& cover, const MatrixView<const double>& sizes) {
  std::vector<double> rows(sizes.rows);
  std::vector<double> cols(sizes.cols);
  for (Index i = 0; i < sizes.rows; ++i) {
    for (Index j = 0; j < sizes.cols; ++j) rows[i] = std::max(rows[i], sizes(i, j));
    for (Index j = 0; rows[i] > 0 && j < sizes.cols; ++j) cols[j] = std::max(cols[j], sizes(i, j) / rows[i]);
  }
  for (Index i = 0; i < sizes.rows; ++i) {
    for (Index j = 0; j < sizes.cols; ++j) cover(i, j) = rows[i] * cols[j];
  }
  const auto isUsed = [](double size) { return size > 0; };
  const auto logarithms = [&](const std::vector<double>& own, const std::vector<double>& others) {
    double sum = 0;
    for (const double size : own) sum += isUsed(size) ? std::log(size) : 0;
    return sum * static_cast<double>(std::ranges::count_if(others, isUsed));
  };
  return logarithms(rows, cols) + logarithms(cols, rows);
}

}  // namespace

std::vector<double> separableCover(const std::vector<double>& sizes, Extent extent) {
  if (extent.lines() == 1 || extent.cols == 1) return sizes;
  // Either the lines or the columns may be what has units of its own, so both are tried first.
  const MatrixView<const double> matrix{sizes.data(), extent.lines(), extent.cols};
  std::vector<double> byLines(sizes.size());
  std::vector<double> byCols(sizes.size());
  const double lineVolume = coverByRows({byLines.data(), matrix.rows, matrix.cols}, matrix);
  const double colVolume =
      coverByRows(MatrixView<double>{byCols.data(), matrix.rows, matrix.cols}.transposed(), matrix.transposed());
  return lineVolume <= colVolume ? byLines : byCols;
}

}  // namespace modenet
