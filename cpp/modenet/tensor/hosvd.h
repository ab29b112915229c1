#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "modenet/tensor/mode_product.h"

namespace modenet {

// core ×ₙ factors[k]ᵀ over n = modes[k]. A factor holds its vectors as rows: [rank, the mode's size].
struct Tucker {
  Tensor core;
  std::vector<Tensor> factors;
  std::vector<Index> modes;
  // Each mode's spectrum, taken after the modes before it were truncated.
  std::vector<std::vector<double>> singularValues;
  // With missing values: over the known ones if the ranks were given, and otherwise the held-out error.
  double relativeError = 0;
  // With missing values: the relative error on known ones that the fit had not yet seen.
  std::optional<double> heldOutError;
};

struct HosvdOptions {
  std::vector<Index> modes;  // empty for all
  std::vector<Index> ranks;  // one for each mode, or one for all; with a tolerance, upper bounds
  std::optional<double> tolerance;
  std::optional<Index> iterations;         // of higher-order orthogonal iteration, at most
  const std::uint8_t* observed = nullptr;  // zero where a value is missing
  // False lets a long mode of a given rank find only that many singular values, which is far quicker.
  bool wholeSpectra = true;
};

// The sequentially truncated HOSVD (Vannieuwenhoven et al.), which without truncation is the canonical form of
// Rövid et al., section 2. Truncated or not, the factors are orthonormal, each with its largest entry positive,
// and the core is all-orthogonal and ordered.
Tucker hosvd(Tensor tensor, HosvdOptions options, ThreadPool& pool);

Tensor reconstruct(Tucker tucker, ThreadPool& pool);

}  // namespace modenet
