#pragma once

#include <algorithm>
#include <cmath>

#include "modenet/linalg/tensor.h"
#include "support.h"

namespace modenet {

inline Tensor noise(const Shape& shape, std::uint64_t seed) {
  Tensor tensor(shape);
  Random random(seed);
  for (double& value : tensor.values()) value = random.uniform(-1, 1);
  return tensor;
}

inline double relativeDistance(const Tensor& actual, const Tensor& expected) {
  EXPECT_EQ(actual.shape(), expected.shape());
  long double difference = 0;
  long double size = 0;
  for (Index i = 0; i < std::min(actual.size(), expected.size()); ++i) {
    const long double value = expected.data()[i];
    difference += (actual.data()[i] - value) * (actual.data()[i] - value);
    size += value * value;
  }
  return static_cast<double>(std::sqrt(size > 0 ? difference / size : difference));
}

inline double departureFromOrthonormal(const Tensor& rows) {
  return relativeDistance(product(rows.matrix(), rows.matrix().transposed()), Tensor::identity(rows.rows()));
}

}  // namespace modenet
