#pragma once

#include <functional>

#include "modenet/linalg/small_svd.h"
#include "modenet/tensor/mode_product.h"

namespace modenet {

// The SVD of one mode's unfolding, for a tensor whose norm is within 1e±50 or zero. All its singular values are right
// to 1e-12 of the largest. `chooseRank` sees them, and says how many vectors are wanted, up to the mode's size.
Spectrum modeSvd(const Tensor& tensor, Index mode, const std::function<Index(const std::vector<double>&)>& chooseRank,
                 ThreadPool& pool);

}  // namespace modenet
