#pragma once

#include <memory>

#include "modenet/tensor/tensor_product.h"
#include "option.h"

// Tensors between JavaScript and the core.
namespace modenet::embind {

// A copy of a { shape, data } that the TypeScript side has checked.
Tensor toTensor(const val& tensor, std::string_view name);
std::vector<double> toNumbers(const val& typedArray);
// From a list of typed arrays, which must be valid knots.
Grid toGrid(const val& axes, const char* name);

// A { shape, data } that JavaScript owns.
val fromTensor(const Tensor& tensor);
val fromSpectra(const std::vector<std::vector<double>>& spectra);

// Reads `ranks`, as one number or a list, and `tolerance`.
HosvdOptions readTruncation(Options& options);

// { grid, functions, core }: each axis's knots, its weighting functions at them, and the core.
val fromProduct(const TensorProduct& product);
TensorProduct toProduct(const val& data);

// The weighting functions of one axis at some values, [values, rank].
val sampleAxis(const TensorProduct& product, const val& axis, const val& values);

}  // namespace modenet::embind
