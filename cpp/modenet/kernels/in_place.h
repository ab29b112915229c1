#pragma once

#include <algorithm>

#include "modenet/core/eigen.h"

namespace modenet {

// values = function(values), where `function` makes an Eigen expression of a short array.
// Eigen would send the unaligned ends of a long array through scalar libm, which is slow and rounds differently,
// so a result would depend on where a value lies. Here every value goes through a packet.
template <typename T, typename Function>
void transformInPlace(T* values, Index size, const Function& function) {
  constexpr Index step = 16 / sizeof(T);
  using Group = Eigen::Array<T, step, 1>;
  Index i = 0;
  for (; i + step <= size; i += step) Eigen::Map<Group>(values + i) = function(Eigen::Map<Group>(values + i));
  if (i == size) return;
  Group rest = Group::Zero();
  for (Index lane = 0; lane < step - 1; ++lane) rest[lane] = values[std::min(i + lane, size - 1)];
  rest = function(Eigen::Map<Group>(rest.data()));
  for (Index lane = step - 2; lane >= 0; --lane) values[std::min(i + lane, size - 1)] = rest[lane];
}

}  // namespace modenet
