#include "modenet/network/folding.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/random.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {
namespace {

// Of a scaled output. The factors are float32, so their ratios are a line's times a column's only to rounding.
constexpr double agreement = 1e-4;

// Multiplies the weights that read each input of a layer (or write each output) by that value's ratio. For a bilinear
// layer the ratios must be those of the channel times the row times the column.
void scaleEdge(const Architecture& architecture, const Layer& layer, const std::vector<double>& ratios, bool ofInputs,
               double* weights) {
  const Extent extent = ofInputs ? layer.input : layer.output;
  for (const ModeProduct& product : architecture.productsOf(layer)) {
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

std::vector<double> rescaled(const Model& model, const Scaling& input, const Scaling& target) {
  const Architecture& architecture = model.architecture;
  std::vector<double> weights(model.weights.begin(), model.weights.end());
  std::vector<double> ratios;
  std::vector<double> shifts;
  const auto compare = [&](const Scaling& from, const Scaling& to, Index size) {
    ratios.resize(size);
    shifts.resize(size);
    for (Index i = 0; i < size; ++i) {
      ratios[i] = to.factor(i) / from.factor(i);
      shifts[i] = to.scaled(i, from.raw(i, 0));
    }
  };

  const Layer& first = architecture.layers().front();
  compare(input, model.inputScaling, architecture.input().size());
  // A window shares its weights among positions, and so absorbs nothing.
  if (first.spec.bias && !first.spec.window) {
    // The new bias is what the layer, without its activation, makes of the shift.
    std::vector<Operation> products;
    for (const ModeProduct& product : architecture.productsOf(first)) products.emplace_back(product);
    Pass<double> pass(architecture.footprint(), 1);
    double* bias = &weights[first.biasOffset];
    addScaled(bias, pass.forward(products, {.weights = weights.data()}, shifts.data()), 1.0, bias, first.output.size());
  }
  scaleEdge(architecture, first, ratios, true, weights.data());
  if (architecture.spec().classifies) return weights;

  const Layer& last = architecture.layers().back();
  if (architecture.spec().head == Head::Cells) return weights;
  compare(model.targetScaling, target, architecture.output().size());
  scaleEdge(architecture, last, ratios, false, weights.data());
  for (Index i = 0; last.spec.bias && i < last.output.size(); ++i)
    weights[last.biasOffset + i] = weights[last.biasOffset + i] * ratios[i] + shifts[i];
  return weights;
}

// Whether the model and the new weights give the same output for a typical input of the model.
bool agree(const Model& model, Scaling input, const Scaling& target, const std::vector<double>& weights) {
  const Architecture& architecture = model.architecture;
  // What lies in a tail is not absorbed, and need not be.
  Scaling ownInput = model.inputScaling;
  ownInput.setTails(Scaling::Tail::Keep);
  input.setTails(Scaling::Tail::Keep);
  Random random(1);
  std::vector<double> raw(architecture.input().size());
  for (Index i = 0; i < std::ssize(raw); ++i) raw[i] = ownInput.raw(i, random.normal());

  Pass<double> pass(architecture.footprint(), 1);
  const auto scoresOf = [&](const std::vector<double>& of, const Scaling& scaling) {
    const Operations toScores = architecture.operations().first(architecture.operations().size() - 1);
    const double* scores = pass.forward(toScores, {.weights = of.data(), .inputScaling = &scaling}, raw.data());
    return std::vector(scores, scores + architecture.output().size());
  };
  const std::vector<double> expected = scoresOf({model.weights.begin(), model.weights.end()}, ownInput);
  const std::vector<double> actual = scoresOf(weights, input);
  for (Index i = 0; i < architecture.output().size(); ++i) {
    const double scaled = model.targetScaling.scaled(i, target.raw(i, actual[i]));
    if (!(std::abs(scaled - expected[i]) < agreement * (1 + std::abs(expected[i])))) return false;
  }
  return true;
}

}  // namespace

std::optional<std::vector<double>> foldScaling(const Model& model, const Scaling& input, const Scaling& target) {
  std::vector<double> weights = rescaled(model, input, target);
  if (!agree(model, input, target, weights)) return std::nullopt;
  return weights;
}

}  // namespace modenet
