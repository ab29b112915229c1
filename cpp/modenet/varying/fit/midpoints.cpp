#include "modenet/varying/fit/midpoints.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/random.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/varying/grid.h"

namespace modenet {
namespace {

// A weighting function's value at a midpoint is shared by all the grid lines, so a few of them are enough.
constexpr Index fewestLines = 3;
constexpr Index sitesPerAxis = 27;
constexpr Index rowsPerSite = 24;

// Of the midpoints along one axis together, against all the measurements. An interval's share goes by its width.
constexpr double axisWeight = 0.15;

// Moving weights can follow a moving peak better than the spline does, so the model may differ from the spline by this
// share of the spline's own difference from a straight line.
constexpr double slack = 0.1;

void appendPoint(std::vector<double>& points, const Grid& grid, Index node) {
  points.resize(points.size() + grid.size());
  auto value = points.rbegin();
  for (auto knots = grid.rbegin(); knots != grid.rend(); node /= std::ssize(*knots++))
    *value++ = (*knots)[node % std::ssize(*knots)];
}

// The row that is `index` rows into these sites.
Index rowAt(const Sites& sites, Index index) {
  auto site = sites.begin();
  for (; index >= site->count; ++site) index -= site->count;
  return site->first + index;
}

}  // namespace

Midpoints::Midpoints(Table& table, const Grid& grid, const std::vector<Sites>& sitesOfNodes,
                     const Architecture& architecture)
    : table_(&table), outputs_(architecture.output().size()) {
  const Index axes = std::ssize(grid);
  const Index nodes = std::ssize(sitesOfNodes);
  const Index inputs = architecture.input().size();
  const Index firstNode = table.points.rows();
  std::vector<double> points(table.points.data(), table.points.data() + table.points.size());
  for (Index node = 0; node < nodes; ++node) appendPoint(points, grid, node);
  const double measured = static_cast<double>(rowCount(table.sites));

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
        sites_.push_back(
            {std::ssize(points) / axes, std::ssize(table.inputs) / inputs, std::min(rowsPerSite, rows.count)});
        const double width = (knots[left + 1] - knots[left]) / (knots.back() - knots.front());
        sites_.back().weight = axisWeight * width * measured / static_cast<double>(taken * sites_.back().count);
        appendPoint(points, grid, node);
        points[points.size() - axes + axis] = middle;
        for (Index i = 0; i < sites_.back().count; ++i) {
          const Selection share = rows.share(i, sites_.back().count);
          table.inputs.resize(table.inputs.size() + inputs);
          std::copy_n(&table.inputs[rowAt(sources, share[random.below(share.count)]) * inputs], inputs,
                      table.inputs.end() - inputs);
        }
      }
    }
  }
  table.points = Tensor::copyOf({points.data(), std::ssize(points) / axes, axes});
  table.targets.resize(table.inputs.size() / inputs * outputs_);
}

void Midpoints::refresh(const double* theta, std::vector<SiteProbe>& probes, ThreadPool& pool) {
  pool.forEach(std::ssize(probes), [&](Index share, int) {
    for (Index k = share; k < std::ssize(sites_); k += std::ssize(probes)) {
      const Site& site = sites_[k];
      const Index size = site.count * outputs_;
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
        table_->targets[site.first * outputs_ + i] =
            static_cast<float>(std::clamp(own[i], cubic[i] - allowed, cubic[i] + allowed));
      }
    }
  });
}

}  // namespace modenet
