#pragma once

#include <functional>
#include <vector>

#include "modenet/tensor/mode_product.h"

namespace modenet {

// Singular values in falling order, and the first left singular vectors as rows.
struct Spectrum {
  std::vector<double> values;
  Tensor vectors;
};

// The SVD of one mode's unfolding, for a tensor whose norm is within 1e±50 or zero. All its singular values are right
// to 1e-12 of the largest. `chooseRank` sees them, and says how many vectors are wanted, up to the mode's size.
Spectrum modeSvd(const Tensor& tensor, Index mode, const std::function<Index(const std::vector<double>&)>& chooseRank,
                 ThreadPool& pool);

}  // namespace modenet
