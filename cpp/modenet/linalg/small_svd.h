#pragma once

#include <vector>

#include "modenet/linalg/tensor.h"

namespace modenet {

// Singular values in falling order, and the left singular vectors as rows.
struct Spectrum {
  std::vector<double> values;
  Tensor vectors;
};

// Of a matrix whose Gram matrix has this lower triangle. A value σ is off by about 1e-16·σ₁²/σ.
Spectrum spectrumOfGram(const Tensor& gram);

// Of a square matrix. Every value is right to about 1e-15·σ₁.
Spectrum spectrumOfSquare(const Tensor& matrix);

}  // namespace modenet
