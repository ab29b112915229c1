#include "modenet/varying/fit/split.h"

#include <algorithm>

#include "modenet/core/random.h"
#include "modenet/varying/grid.h"
#include "modenet/varying/stacking.h"

namespace modenet {
namespace {

// One in so many rows, or nodes, is held out: enough to rank a few models, and little enough to leave them as good.
constexpr Index rowsPerHeldRow = 6;
constexpr Index nodesPerHeldNode = 8;
// With fewer nodes, a model without one of them would say little about the model with all.
constexpr Index fewestNodesToSpare = 7;

}  // namespace

// The rows of a site are in random order, so its last ones are as good as any. Sites that are too small to spare one
// take turns.
Split holdOutRows(const Sites& sites) {
  Split split;
  Index before = 0;
  for (const Site& site : sites) {
    const Index held = (before + site.count) / rowsPerHeldRow - before / rowsPerHeldRow;
    before += site.count;
    if (held < site.count) split.training.push_back({site.point, site.first, site.count - held});
    if (held > 0) split.heldOut.push_back({site.point, site.first + site.count - held, held});
  }
  return split;
}

std::vector<Sites> byNode(const Sites& sites, const Table& table, const Grid& grid) {
  std::vector<Sites> nodes(checkedSize(sizesOf(grid), sizeof(Sites), "The grid"));
  for (const Site& site : sites) nodes[nearestNode(grid, table.point(site.point))].push_back(site);
  return nodes;
}

Split holdOut(const Sites& sites, const Table& table, const Grid& grid, std::uint64_t seed) {
  const Shape sizes = sizesOf(grid);
  const std::vector<Sites> nodes = byNode(sites, table, grid);
  Shape order;
  for (Index node = 0; node < std::ssize(nodes); ++node) {
    if (!nodes[node].empty()) order.push_back(node);
  }
  Random(seed, 2).shuffle(std::span(order));

  // A held node needs data on both sides along some axis, and no held neighbour. With only one axis, it takes a
  // knot with it, which few knots cannot afford.
  const Index varyingAxes = std::ssize(sizes) - std::ranges::count(sizes, 1);
  Index wanted = std::ssize(order) < fewestNodesToSpare ? 0 : divideRoundingUp(std::ssize(order), nodesPerHeldNode);
  std::vector<bool> held(nodes.size());
  for (const Index node : order) {
    Index supports = 0;
    for (const Index neighbour : neighboursOf(node, sizes))
      supports += held[neighbour] ? -2 * varyingAxes : nodes[neighbour].empty() ? 0 : 1;
    held[node] = wanted > 0 && supports > varyingAxes;
    wanted -= held[node] ? 1 : 0;
  }
  Split split{.holdsPoints = true};
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const Site& site : nodes[node]) (held[node] ? split.heldOut : split.training).push_back(site);
  }
  return split.heldOut.empty() ? holdOutRows(sites) : split;
}

Sites thinned(const Sites& sites, Index mostSites, Index mostRows) {
  Sites few;
  const Selection all{0, std::ssize(sites)};
  for (const Index index : all.picks(mostSites)) few.push_back(sites[index]);
  const Index stride = divideRoundingUp(rowCount(few), mostRows);
  for (Site& site : few) site.count = divideRoundingUp(site.count, stride);
  return few;
}

}  // namespace modenet
