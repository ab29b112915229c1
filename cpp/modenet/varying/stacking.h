#pragma once

#include <vector>

#include "modenet/varying/varying_model.h"

// From local networks, [nodes, weights] in the grid's row-major order, to a tensor product for each layer.
namespace modenet {

// The nodes next to one along each axis.
std::vector<Index> neighboursOf(Index node, const Shape& sizes);

// Gives each node that is not `known` the mean of its neighbours' weights, spreading outwards from the known ones.
void fillHoles(Tensor& weights, std::vector<bool> known, const Shape& sizes);

// The HOSVD of each layer's stacked weights, over the parameters' modes.
std::vector<TpForm> stack(const Tensor& weights, const Architecture& architecture, const Grid& grid,
                          const Reduction& reduction, ThreadPool& pool);

// A model's weights at every node.
Tensor unstack(const std::vector<TensorProduct>& layers, ThreadPool& pool);

// Ranks for each layer that keep most of the spectra for at most `budget` numbers, and are no lower than those of
// `least`.
std::vector<Shape> ranksWithin(Index budget, const std::vector<TpForm>& forms, const std::vector<TensorProduct>& least);

std::vector<TensorProduct> productsOf(std::vector<TpForm> forms);

}  // namespace modenet
