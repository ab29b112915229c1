#include "modenet/varying/joining.h"

#include <algorithm>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/network/folding.h"
#include "modenet/varying/alignment.h"
#include "modenet/varying/grid.h"
#include "modenet/varying/stacking.h"

namespace modenet {
namespace {

// A regression does so only where it has learned from far inputs, and the joined model would answer those otherwise.
bool compressesTails(const Model& model) {
  for (Index i = 0; !model.classifies() && i < model.architecture.input().size(); ++i) {
    if (model.inputScaling.tail(i) == Scaling::Tail::Compress) return true;
  }
  return false;
}

// Outwards from `start`, each network to the mean of its neighbours that are done.
void alignAll(const Architecture& architecture, Tensor& weights, const Shape& sizes, Index start) {
  std::vector<Index> queue{start};
  Shape position(weights.rows(), -1);
  position[start] = 0;
  for (Index next = 0; next < std::ssize(queue); ++next) {
    std::vector<double> reference(weights.cols());
    double count = 0;
    for (const Index neighbour : neighboursOf(queue[next], sizes)) {
      if (position[neighbour] < 0) {
        position[neighbour] = std::ssize(queue);
        queue.push_back(neighbour);
      } else if (position[neighbour] < next) {
        addScaled<double>(reference.data(), reference.data(), 1, weights.row(neighbour), weights.cols());
        ++count;
      }
    }
    if (count == 0) continue;
    scale(reference.data(), 1 / count, weights.cols());
    align(architecture, weights.row(queue[next]), reference.data());
  }
}

}  // namespace

VaryingModel joinLocalModels(const Grid& grid, const std::vector<const Model*>& models, const Reduction& reduction,
                             bool aligns, ThreadPool& pool, std::vector<std::string> names) {
  const Shape sizes = sizesOf(grid);
  const Index nodes = checkedSize(sizes, 1, "grid");
  if (grid.empty() || std::ssize(models) != nodes) {
    fail(ErrorKind::Shape,
         {"nets has ", models.size(), " networks, but a grid of ", describe(sizes), " needs one for each point."});
  }
  Index middle = 0;
  for (const Index size : sizes) middle = middle * size + size / 2;
  auto common = std::make_shared<Model>(models[middle]->architecture.spec(), std::nullopt);
  common->adoptScaling(*models[middle]);
  const Architecture& architecture = common->architecture;
  requireVariable(architecture.spec());
  reduction.validate(std::ssize(architecture.layers()), std::ssize(grid));

  Tensor weights({nodes, architecture.parameterCount()}, "nets");
  for (Index node = 0; node < nodes; ++node) {
    if (models[node]->architecture.spec() != architecture.spec()) {
      fail(ErrorKind::Shape,
           {"nets[", node, "] differs from nets[", middle, "] in its layers, but all must have one structure."});
    }
    const auto converted = foldScaling(*models[node], common->inputScaling, common->targetScaling);
    if (!converted || compressesTails(*models[node])) {
      fail(ErrorKind::Value, {"nets[", node,
                              "] scales its data in a way that these layers cannot absorb, as for an input that has a "
                              "long tail or spans decades. Pass such an input's logarithm, start each network from one "
                              "trained copy, or make them with scaling: false."});
    }
    std::ranges::copy(*converted, weights.row(node));
  }
  if (aligns) alignAll(architecture, weights, sizes, middle);
  return {common, productsOf(stack(weights, architecture, grid, reduction, pool)), pool, {std::move(names)}};
}

}  // namespace modenet
