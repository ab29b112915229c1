#pragma once

#include <optional>

#include "modenet/linalg/tensor.h"

// Eigen's factorizations, on the rows of tensors. Only this file's source includes them, since they are slow to
// compile.
namespace modenet {

// Makes each row a unit vector that is orthogonal to those before it, and points its own way (Householder QR).
// A row that depends on the earlier ones is replaced. There must be no more rows than columns.
void orthonormalizeRows(Tensor& rows);

// The X that minimises ‖X·basis − targets‖. Empty if the basis's rows are not independent.
std::optional<Tensor> fitRows(const Tensor& basis, const Tensor& targets);

// Picks `count` rows, each the farthest from the span of those before it (QR with pivoting).
Shape mostIndependentRows(const Tensor& rows, Index count);

}  // namespace modenet
