#pragma once

#include <Eigen/Core>
#include <type_traits>

#include "modenet/core/shape.h"

namespace modenet {

// Elementwise arithmetic on `size` numbers in place.
template <typename T>
auto asArray(T* data, Index size) {
  using Array = Eigen::Array<std::remove_const_t<T>, Eigen::Dynamic, 1>;
  return Eigen::Map<std::conditional_t<std::is_const_v<T>, const Array, Array>>(data, size);
}

}  // namespace modenet
