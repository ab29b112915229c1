#pragma once

#include <cstdint>

#include "modenet/tensor/tensor_product.h"

namespace modenet {

enum class Hull : std::uint8_t {
  Snnn,  // weights that sum to one and are non-negative
  Cno,   // the same, from a simplex of locally least volume: close to normal, each weight's peak being near one.
         // Where an entry keeps its sign, the simplex grows as far as it must for the vertices to keep it too
};

// The same function as a convex combination of its core's terms, the vertex systems, at every point of the intervals.
// An axis gains one term unless its weighting functions, which must be orthonormal, already span the constant.
TensorProduct convexForm(const TensorProduct& function, Hull hull, ThreadPool& pool);

}  // namespace modenet
