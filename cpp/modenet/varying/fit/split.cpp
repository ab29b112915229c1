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

Split holdOutRows(const Sites& sites) {
  Split split;
  for (const Site& site : sites) {
    Index next = site.first;
    for (Index held = site.first + rowsPerHeldRow / 2; held + 1 < site.first + site.count; held += rowsPerHeldRow) {
      split.training.push_back({site.point, next, held - next});
      split.heldOut.push_back({site.point, held, 1});
      next = held + 1;
    }
    split.training.push_back({site.point, next, site.first + site.count - next});
  }
  return split;
}

}  // namespace

std::vector<Sites> byNode(const Sites& sites, const Table& table, const Grid& grid) {
  std::vector<Sites> nodes(checkedSize(sizesOf(grid), sizeof(Sites), "The grid"));
  for (const Site& site : sites) nodes[nearestNode(grid, table.points.row(site.point))].push_back(site);
  return nodes;
}

Split holdOut(const Table& table, const Grid& grid, std::uint64_t seed) {
  const Shape sizes = sizesOf(grid);
  const std::vector<Sites> nodes = byNode(table.sites, table, grid);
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
  Split split;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const Site& site : nodes[node]) (held[node] ? split.heldOut : split.training).push_back(site);
  }
  return split.heldOut.empty() ? holdOutRows(table.sites) : split;
}

Sites thinned(const Sites& sites, Index stride) {
  Sites few;
  Random random(1);
  const Index count = divideRoundingUp(std::ssize(sites), stride);
  for (Index i = 0; i < count; ++i) {
    const Selection choices = Selection{0, std::ssize(sites)}.share(i, count);
    few.push_back(sites[choices[random.below(choices.count)]]);
  }
  return few;
}

}  // namespace modenet
