#include "modenet/varying/stacking.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/kernels/copy.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/varying/grid.h"

namespace modenet {
namespace {

// The last layer acts linearly, so its ranks are the safest to raise.
constexpr double favourOfLastLayer = 2;
// At rank 1 a layer is all but constant along an axis, and the joint fit could not mend that.
constexpr double favourOfSecondRank = 10;

Index sizeAt(const Shape& ranks, const TensorProduct& layer) {
  Index core = layer.valueCount();
  Index functions = 0;
  for (std::size_t axis = 0; axis < ranks.size(); ++axis) {
    core *= ranks[axis];
    functions += ranks[axis] * std::ssize(layer.axes[axis].knots());
  }
  return core + functions;
}

}  // namespace

std::vector<Index> neighboursOf(Index node, const Shape& sizes) {
  std::vector<Index> neighbours;
  for (Index axis = std::ssize(sizes) - 1, stride = 1; axis >= 0; stride *= sizes[axis--]) {
    const Index position = node / stride % sizes[axis];
    if (position > 0) neighbours.push_back(node - stride);
    if (position + 1 < sizes[axis]) neighbours.push_back(node + stride);
  }
  return neighbours;
}

void fillHoles(Tensor& weights, std::vector<bool> known, const Shape& sizes) {
  for (std::vector<bool> before; before != known;) {
    before = known;
    for (Index node = 0; node < weights.rows(); ++node) {
      double count = 0;
      for (const Index neighbour : before[node] ? std::vector<Index>() : neighboursOf(node, sizes)) {
        if (!before[neighbour]) continue;
        scale(weights.row(node), count / (count + 1), weights.cols());
        addScaled<double>(weights.row(node), weights.row(node), 1 / ++count, weights.row(neighbour), weights.cols());
        known[node] = true;
      }
    }
  }
}

std::vector<TpForm> stack(const Tensor& weights, const Architecture& architecture, const Grid& grid,
                          const Reduction& reduction, ThreadPool& pool) {
  std::vector<TpForm> forms;
  for (const Layer& layer : architecture.layers()) {
    Tensor stacked = Tensor::copyOf(weights.matrix().block(0, layer.offset, weights.rows(), layer.size));
    Shape shape = sizesOf(grid);
    shape.push_back(layer.size);
    stacked.resize(shape);
    forms.push_back(tpTransform(grid, std::move(stacked), reduction.forLayer(std::ssize(forms)), pool));
  }
  return forms;
}

Tensor unstack(const std::vector<TensorProduct>& layers, ThreadPool& pool) {
  Index nodes = 1;
  Index size = 0;
  for (const Splines& axis : layers[0].axes) nodes *= std::ssize(axis.knots());
  for (const TensorProduct& layer : layers) size += layer.valueCount();
  Tensor weights({nodes, size});
  Index offset = 0;
  for (const TensorProduct& layer : layers) {
    Tensor values = layer.core;
    for (Index axis = 0; axis < std::ssize(layer.axes); ++axis)
      values = modeProduct(values, layer.axes[axis].values().matrix(), axis, pool);
    copyMatrix<double>(weights.matrix().block(0, offset, nodes, layer.valueCount()),
                       {values.data(), nodes, layer.valueCount()});
    offset += layer.valueCount();
  }
  return weights;
}

std::vector<Shape> ranksWithin(Index budget, const std::vector<TpForm>& forms,
                               const std::vector<TensorProduct>& least) {
  std::vector<Shape> ranks;
  for (const TpForm& form : forms) {
    Shape& start = ranks.emplace_back(form.product.axes.size(), 1);
    for (std::size_t axis = 0; !least.empty() && axis < start.size(); ++axis)
      start[axis] = least[ranks.size() - 1].axes[axis].count();
    budget -= sizeAt(start, form.product);
  }
  for (;;) {
    Index* best = nullptr;
    double bestWorth = 0;
    Index bestCost = 0;
    for (std::size_t layer = 0; layer < forms.size(); ++layer) {
      for (std::size_t axis = 0; axis < ranks[layer].size(); ++axis) {
        const std::vector<double>& values = forms[layer].singularValues[axis];
        Index& rank = ranks[layer][axis];
        if (rank >= forms[layer].product.axes[axis].count()) continue;
        Shape grown = ranks[layer];
        ++grown[axis];
        const Index cost = sizeAt(grown, forms[layer].product) - sizeAt(ranks[layer], forms[layer].product);
        const double favour =
            (layer + 1 == forms.size() ? favourOfLastLayer : 1) * (rank == 1 ? favourOfSecondRank : 1);
        const double worth = favour * values[rank] / std::sqrt(static_cast<double>(cost));
        if (cost > budget || worth <= bestWorth) continue;
        best = &rank;
        bestWorth = worth;
        bestCost = cost;
      }
    }
    if (best == nullptr) return ranks;
    ++*best;
    budget -= bestCost;
  }
}

std::vector<TensorProduct> productsOf(std::vector<TpForm> forms) {
  std::vector<TensorProduct> products;
  products.reserve(forms.size());
  for (TpForm& form : forms) products.push_back(std::move(form.product));
  return products;
}

}  // namespace modenet
