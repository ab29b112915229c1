#include "modenet/linalg/lq.h"

#include <Eigen/QR>

#include "view.h"

namespace modenet {

// Eigen has no QR that knows the top of its matrix to be triangular already.
void absorbPanel(const MatrixView<double>& lower, const MatrixView<double>& panel, ThreadPool& /*pool*/) {
  Eigen::MatrixXd stacked(lower.cols + panel.cols, lower.rows);
  stacked << transposeOf(lower), transposeOf(panel);
  const Eigen::HouseholderQR<Eigen::Ref<Eigen::MatrixXd>> qr(stacked);
  transposeOf(lower) = stacked.topRows(lower.cols).triangularView<Eigen::Upper>();
}

}  // namespace modenet
