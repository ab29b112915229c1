#include "modenet/linalg/square_svd.h"

#include <Eigen/SVD>
#include <utility>

#include "view.h"

namespace modenet {

// All the left vectors are kept as rows, in the place of our own SVD's reflectors.
SquareSvd::SquareSvd(Tensor matrix, ThreadPool& /*pool*/) : reflectors_(std::move(matrix)) {
  const Eigen::BDCSVD<Eigen::MatrixXd, Eigen::ComputeFullV> svd(transposeOf(reflectors_.matrix()));
  values_.assign(svd.singularValues().begin(), svd.singularValues().end());
  transposeOf(reflectors_.matrix()) = svd.matrixV();
}

Tensor SquareSvd::vectors(Index count, ThreadPool& /*pool*/) const {
  return Tensor::copyOf(reflectors_.matrix().block(0, 0, count, reflectors_.cols()));
}

}  // namespace modenet
