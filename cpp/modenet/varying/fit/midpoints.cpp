#include "modenet/varying/fit/midpoints.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/random.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/varying/fit/split.h"
#include "modenet/varying/grid.h"

namespace modenet {
namespace {

// A weighting function's value at a midpoint is shared by all the grid lines, so a few of them are enough.
constexpr Index fewestLines = 3;
constexpr Index sitesPerAxis = 27;
// Several inputs need more rows to cover their ranges.
constexpr Index rowsPerInput = 24;
constexpr Index mostRowsPerSite = 96;

// Of the midpoints along one axis together, against all the measurements. An interval's share goes by its width.
constexpr double axisWeight = 0.15;

// Moving weights can follow a moving peak better than the spline does, so the model may differ from the spline by this
// share of the spline's own difference from a straight line.
constexpr double slack = 0.1;

// The row that is `index` rows into these sites.
Index rowAt(const Sites& sites, Index index) {
  auto site = sites.begin();
  for (; index >= site->count; ++site) index -= site->count;
  return site->first + index;
}

}  // namespace

Midpoints::Midpoints(Table& table, const Grid& grid, const Sites& sites) : table_(&table) {
  const std::vector<Sites> sitesOfNodes = byNode(sites, table, grid);
  const Index axes = std::ssize(grid);
  const Index nodes = std::ssize(sitesOfNodes);
  const Index inputs = table.layout.inputs;
  const Index firstNode = table.addPoint(pointOfNode(grid, 0).data());
  for (Index node = 1; node < nodes; ++node) table.addPoint(pointOfNode(grid, node).data());
  const double measured = static_cast<double>(rowCount(sites));

  Random random(1);
  for (Index axis = axes - 1, stride = 1; axis >= 0; stride *= std::ssize(grid[axis--])) {
    const std::vector<double>& knots = grid[axis];
    const Splines cardinal = Splines::cardinal(knots);
    for (Index left = 0; left + 1 < std::ssize(knots); ++left) {
      std::vector<Index> lines;
      for (Index node = 0; node < nodes; ++node) {
        if (node / stride % std::ssize(knots) == left &&
            !(sitesOfNodes[node].empty() && sitesOfNodes[node + stride].empty()))
          lines.push_back(node);
      }
      const double middle = (knots[left] + knots[left + 1]) / 2;
      const Tensor shares = cardinal.sample({&middle, 1});
      const Index taken =
          std::min(std::ssize(lines), std::max(fewestLines + axes - 2, sitesPerAxis / (std::ssize(knots) - 1)));
      for (Index k = 0; k < taken; ++k) {
        // The outermost lines, and a varying choice between.
        const Selection choices = Selection{0, std::ssize(lines)}.share(k, taken);
        const Index node = lines[k == 0 && taken > 1           ? 0
                                 : k == taken - 1 && taken > 1 ? std::ssize(lines) - 1
                                                               : choices[random.below(choices.count)]];
        std::vector<Support>& supports = supports_.emplace_back();
        for (Index i = 0; i < shares.size(); ++i) {
          supports.push_back(
              {firstNode + node + (i - left) * stride, shares.data()[i], i == left || i == left + 1 ? 0.5 : 0});
        }
        Sites sources = sitesOfNodes[node];
        for (const Site& site : sitesOfNodes[node + stride]) sources.push_back(site);
        const Selection rows{0, rowCount(sources)};
        const Index count = std::min({rowsPerInput * inputs, mostRowsPerSite, rows.count});
        const double width = (knots[left + 1] - knots[left]) / (knots.back() - knots.front());
        std::vector<double> point = pointOfNode(grid, node);
        point[axis] = middle;
        sites_.push_back(table.addRows(table.addPoint(point.data()), count,
                                       axisWeight * width * measured / static_cast<double>(taken * count)));
        for (Index i = 0; i < count; ++i) {
          const Selection share = rows.share(i, count);
          std::copy_n(&table.inputs[rowAt(sources, share[random.below(share.count)]) * inputs], inputs,
                      &table.inputs[(sites_.back().first + i) * inputs]);
        }
      }
    }
  }
}

void Midpoints::refresh(const double* theta, std::vector<SiteProbe>& probes, ThreadPool& pool) {
  pool.forEach(std::ssize(probes), [&](Index share, int) {
    for (Index k = share; k < std::ssize(sites_); k += std::ssize(probes)) {
      const Site& site = sites_[k];
      const Index size = site.count * table_->layout.outputs;
      Tensor sums = Tensor::zeros({3, size});
      double* own = sums.row(0);
      double* cubic = sums.row(1);
      double* linear = sums.row(2);
      for (const Support& support : supports_[k]) {
        probes[share].predict(theta, {support.point, site.first, site.count}, own);
        addScaled(cubic, cubic, support.cubic, own, size);
        addScaled(linear, linear, support.linear, own, size);
      }
      probes[share].predict(theta, site, own);
      for (Index i = 0; i < size; ++i) {
        const double allowed = slack * std::abs(cubic[i] - linear[i]);
        table_->targets[site.first * table_->layout.outputs + i] =
            static_cast<float>(std::clamp(own[i], cubic[i] - allowed, cubic[i] + allowed));
      }
    }
  });
}

}  // namespace modenet
