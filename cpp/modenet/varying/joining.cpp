#include "modenet/varying/joining.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/error.h"
#include "modenet/core/random.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/varying/alignment.h"
#include "modenet/varying/grid.h"
#include "modenet/varying/stacking.h"

namespace modenet {
namespace {

// Multiplies the weights that read each input of a layer (or write each output) by that value's ratio. For a bilinear
// layer the ratios must be those of the channel times the row times the column.
void scaleEdge(const Layer& layer, const std::vector<double>& ratios, bool ofInputs, double* weights) {
  const Extent extent = ofInputs ? layer.input : layer.output;
  for (const ModeProduct& product : layer.products) {
    for (Index k = 0; k < product.channels; ++k) {
      const MatrixView<double> matrix =
          ofInputs ? product.weights(weights, k).transposed() : product.weights(weights, k);
      for (Index i = 0; i < matrix.rows; ++i) {
        double ratio = 1;
        if (product.role == WeightRole::Dense) ratio = ratios[i];
        if (product.role == WeightRole::B) ratio = ratios[i] / ratios[0];
        if (product.role == WeightRole::A) ratio = ratios[((ofInputs ? 0 : k) * extent.rows + i) * extent.cols];
        if (product.role == WeightRole::Mix && ofInputs) ratio = ratios[i * extent.rows * extent.cols] / ratios[0];
        for (Index j = 0; j < matrix.cols; ++j) matrix(i, j) *= ratio;
      }
    }
  }
}

// A model's weights for the scaling of `common`, which its first and last layers absorb.
std::vector<double> rescaled(const Model& model, const Model& common) {
  const Architecture& architecture = model.architecture;
  std::vector<double> weights(model.weights.begin(), model.weights.end());
  std::vector<double> ratios;
  std::vector<double> shifts;
  const auto compare = [&](const Scaling& from, const Scaling& to, Index size) {
    ratios.resize(size);
    shifts.resize(size);
    for (Index i = 0; i < size; ++i) {
      ratios[i] = static_cast<double>(to.factorData()[i]) / from.factorData()[i];
      shifts[i] = (static_cast<double>(from.offsetData()[i]) - to.offsetData()[i]) * to.factorData()[i];
    }
  };

  const Layer& first = architecture.layers().front();
  compare(common.inputScaling, model.inputScaling, architecture.input().size());
  if (first.spec.bias) {
    // The new bias is what the layer, without its activation, makes of the shift.
    const Architecture linear(
        {architecture.spec().input, {{first.spec.shape, Activation::Identity}}, {1}, false, Head::Cells});
    Pass<double> pass(linear, 1);
    std::ranges::copy(shifts, pass.input(0, 1).data);
    pass.forward(weights.data(), 1);
    std::copy_n(pass.outputOf(0), first.output.size(), &weights[first.biasOffset]);
  }
  scaleEdge(first, ratios, true, weights.data());
  if (architecture.spec().classifies) return weights;

  const Layer& last = architecture.layers().back();
  if (architecture.spec().head == Head::Cells) return weights;
  compare(model.targetScaling, common.targetScaling, architecture.output().size());
  scaleEdge(last, ratios, false, weights.data());
  for (Index i = 0; last.spec.bias && i < last.output.size(); ++i)
    weights[last.biasOffset + i] = weights[last.biasOffset + i] * ratios[i] + shifts[i];
  return weights;
}

// Whether two sets of weights and scalings give the same output for a typical input of the first.
bool agree(const Model& model, const Model& common, const std::vector<double>& weights) {
  const Architecture& architecture = model.architecture;
  Pass<double> own(architecture, 1);
  Pass<double> other(architecture, 1);
  Random random(1);
  for (Index i = 0; i < architecture.input().size(); ++i) {
    const double scaled = own.input(0, 1).data[i] = random.normal();
    const double raw = scaled / model.inputScaling.factorData()[i] + model.inputScaling.offsetData()[i];
    other.input(0, 1).data[i] = (raw - common.inputScaling.offsetData()[i]) * common.inputScaling.factorData()[i];
  }
  const double* expected = own.forward(std::vector<double>(model.weights.begin(), model.weights.end()).data(), 1);
  const double* actual = other.forward(weights.data(), 1);
  for (Index i = 0; i < architecture.output().size(); ++i) {
    const double raw = actual[i] / common.targetScaling.factorData()[i] + common.targetScaling.offsetData()[i];
    const double scaled = (raw - model.targetScaling.offsetData()[i]) * model.targetScaling.factorData()[i];
    if (!(std::abs(scaled - expected[i]) < 1e-4 * (1 + std::abs(expected[i])))) return false;
  }
  return true;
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
                             bool aligns, ThreadPool& pool) {
  const Shape sizes = sizesOf(grid);
  const Index nodes = checkedSize(sizes, 1, "grid");
  if (grid.empty() || std::ssize(models) != nodes) {
    fail(ErrorKind::Shape,
         {"nets has ", models.size(), " networks, but a grid of ", describe(sizes), " needs one for each point."});
  }
  Index middle = 0;
  for (const Index size : sizes) middle = middle * size + size / 2;
  auto common = std::make_shared<Model>(models[middle]->architecture.spec(), 1);
  common->adoptScaling(*models[middle]);
  const Architecture& architecture = common->architecture;
  reduction.validate(std::ssize(architecture.layers()), std::ssize(grid));

  Tensor weights({nodes, architecture.parameterCount()}, "nets");
  for (Index node = 0; node < nodes; ++node) {
    if (models[node]->architecture.spec() != architecture.spec()) {
      fail(ErrorKind::Shape,
           {"nets[", node, "] differs from nets[", middle, "] in its layers, but all must have one structure."});
    }
    const std::vector<double> converted = rescaled(*models[node], *common);
    if (!agree(*models[node], *common, converted)) {
      fail(ErrorKind::Value, {"nets[", node,
                              "] scales its data in a way that these layers cannot absorb. Start each network from "
                              "one trained copy, or make them with scaling: false."});
    }
    std::ranges::copy(converted, weights.row(node));
  }
  if (aligns) alignAll(architecture, weights, sizes, middle);
  return {common, productsOf(stack(weights, architecture, grid, reduction, pool)), pool};
}

}  // namespace modenet
