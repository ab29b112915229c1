#include "modenet/linalg/cholesky.h"

#include <Eigen/Cholesky>

#include "view.h"

namespace modenet {

bool factorCholesky(const MatrixView<double>& matrix, ThreadPool& /*pool*/) {
  Eigen::Ref<Eigen::MatrixXd> transpose = transposeOf(matrix);
  const bool isDefinite = Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>, Eigen::Upper>(transpose).info() == Eigen::Success;
  transpose.triangularView<Eigen::StrictlyLower>().setZero();
  return isDefinite;
}

void solveLower(const MatrixView<const double>& factor, double* x) {
  transposeOf(factor).transpose().triangularView<Eigen::Lower>().solveInPlace(
      Eigen::Map<Eigen::VectorXd>(x, factor.rows));
}

void solveUpper(const MatrixView<const double>& factor, double* x) {
  transposeOf(factor).triangularView<Eigen::Upper>().solveInPlace(Eigen::Map<Eigen::VectorXd>(x, factor.rows));
}

void solveCholesky(const MatrixView<const double>& factor, double* x) {
  solveLower(factor, x);
  solveUpper(factor, x);
}

}  // namespace modenet
