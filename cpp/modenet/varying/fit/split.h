#pragma once

#include <cstdint>
#include <vector>

#include "modenet/tensor/tensor_product.h"
#include "modenet/varying/fit/table.h"

// Ways to divide a table's sites.
namespace modenet {

// For each node of the grid, the sites that are nearest to it.
std::vector<Sites> byNode(const Sites& sites, const Table& table, const Grid& grid);

struct Split {
  Sites training;
  Sites heldOut;
};

// Holds out about an eighth of the nodes, whole, since it is away from its data that a model goes wrong.
// Where no node can be spared, it holds out every sixth row.
Split holdOut(const Table& table, const Grid& grid, std::uint64_t seed);

// A random one of every `stride` sites.
Sites thinned(const Sites& sites, Index stride);

}  // namespace modenet
