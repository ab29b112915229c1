#include "modenet/linalg/dense.h"

#include <Eigen/QR>

namespace modenet {
namespace {

// Eigen stores columns together, so it sees a tensor's rows as its columns.
Eigen::Map<Eigen::MatrixXd> columnsOf(Tensor& rows) { return {rows.data(), rows.cols(), rows.rows()}; }
Eigen::Map<const Eigen::MatrixXd> columnsOf(const Tensor& rows) { return {rows.data(), rows.cols(), rows.rows()}; }

// One factorization serves all the small systems, since each more would add some kilobytes to the download.
using PivotedQr = Eigen::ColPivHouseholderQR<Eigen::MatrixXd>;

}  // namespace

// Eigen's HouseholderQR would bring its blocked products into the download, and cannot put Q in the matrix's place.
// So this chains Eigen's reflections, as LAPACK's geqr2 and org2r do.
void orthonormalizeRows(Tensor& rows) {
  auto columns = columnsOf(rows);
  const Index length = columns.rows();
  const Index count = columns.cols();
  Eigen::VectorXd taus(count);
  Eigen::VectorXd diagonal(count);
  Eigen::VectorXd workspace(count);
  const auto reflectLaterColumns = [&](Index k) {
    columns.bottomRightCorner(length - k, count - k - 1)
        .applyHouseholderOnTheLeft(columns.col(k).tail(length - k - 1), taus[k], workspace.data());
  };
  for (Index k = 0; k < count; ++k) {
    columns.col(k).tail(length - k).makeHouseholderInPlace(taus[k], diagonal[k]);
    reflectLaterColumns(k);
  }
  for (Index k = count - 1; k >= 0; --k) {
    reflectLaterColumns(k);
    const double sign = diagonal[k] < 0 ? -1 : 1;
    columns.col(k).head(k).setZero();
    columns(k, k) = sign * (1 - taus[k]);
    columns.col(k).tail(length - k - 1) *= -sign * taus[k];
  }
}

std::optional<Tensor> fitRows(const Tensor& basis, const Tensor& targets) {
  const PivotedQr qr(columnsOf(basis));
  if (!qr.isInjective()) return std::nullopt;
  Tensor result({targets.rows(), basis.rows()});
  for (Index i = 0; i < result.rows(); ++i) columnsOf(result).col(i) = qr.solve(columnsOf(targets).col(i));
  return result;
}

Shape mostIndependentRows(const Tensor& rows, Index count) {
  const PivotedQr qr(columnsOf(rows));
  const int* order = qr.colsPermutation().indices().data();
  return {order, order + count};
}

}  // namespace modenet
