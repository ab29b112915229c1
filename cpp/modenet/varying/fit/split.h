#pragma once

#include <cstdint>
#include <vector>

#include "modenet/tensor/tensor_product.h"
#include "modenet/varying/data/table.h"

// Ways to divide a table's sites.
namespace modenet {

// For each node of the grid, the sites that are nearest to it.
std::vector<Sites> byNode(const Sites& sites, const Table& table, const Grid& grid);

struct Split {
  Sites training;
  Sites heldOut;
  bool holdsPoints = false;  // whole ones, and not only rows
};

// Holds out about an eighth of the nodes, whole, since it is away from its data that a model goes wrong.
// Where no node can be spared, it holds out rows.
Split holdOut(const Sites& sites, const Table& table, const Grid& grid, std::uint64_t seed);

// Holds out a sixth of the rows.
Split holdOutRows(const Sites& sites);

// At most so many of the sites, and of those about so many rows.
Sites thinned(const Sites& sites, Index mostSites, Index mostRows);

}  // namespace modenet
