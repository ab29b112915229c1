#include "modenet/kernels/logarithm.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include "modenet/kernels/in_place.h"

namespace modenet {
namespace {

// The values that are held on the stack between the three loops.
constexpr Index runLength = 64;

template <typename Source>
void addRun(float* to, const Source* from, const Logarithms& terms, Index size) {
  std::array<float, runLength> logs{};
  for (Index i = 0; i < size; ++i)
    logs[i] = std::min(1 + std::abs(static_cast<float>(from[i])) / terms.knees[i], FLT_MAX);
  transformInPlace(logs.data(), size, [](auto value) { return value.log(); });
  for (Index i = 0; i < size; ++i)
    to[i] += std::copysign(logs[i], static_cast<float>(from[i])) * terms.factors[i] - terms.offsets[i];
}

}  // namespace

void addLogarithms(const MatrixView<float>& to, Values from, const Logarithms& terms) {
  from.visit([&](const auto* values) {
    for (Index row = 0; row < to.rows; ++row) {
      for (Index col = 0; col < to.cols; col += runLength) {
        const Index i = row * to.cols + col;
        addRun(&to(row, col), values + i, {terms.knees + i, terms.factors + i, terms.offsets + i},
               std::min(runLength, to.cols - col));
      }
    }
  });
}

}  // namespace modenet
