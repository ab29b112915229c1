#include "modenet/network/folding.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/random.h"
#include "modenet/network/pass.h"

namespace modenet {
namespace {

// Of a scaled output. The factors are float32, so their ratios are a line's times a column's only to rounding.
constexpr double agreement = 1e-4;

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
      shifts[i] = to.scaled(i, from.offset(i));
    }
  };

  const Layer& first = architecture.layers().front();
  compare(input, model.inputScaling, architecture.input().size());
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
  compare(model.targetScaling, target, architecture.output().size());
  scaleEdge(last, ratios, false, weights.data());
  for (Index i = 0; last.spec.bias && i < last.output.size(); ++i)
    weights[last.biasOffset + i] = weights[last.biasOffset + i] * ratios[i] + shifts[i];
  return weights;
}

// Whether the model and the new weights give the same output for a typical input of the model.
bool agree(const Model& model, const Scaling& input, const Scaling& target, const std::vector<double>& weights) {
  const Architecture& architecture = model.architecture;
  Pass<double> own(architecture, 1);
  Pass<double> other(architecture, 1);
  Random random(1);
  for (Index i = 0; i < architecture.input().size(); ++i) {
    const double scaled = random.normal();
    const double raw = model.inputScaling.raw(i, scaled);
    own.input(0, 1).data[i] = scaled + model.inputScaling.logTerms().at(i, raw);
    other.input(0, 1).data[i] = input.scaled(i, raw) + input.logTerms().at(i, raw);
  }
  const double* expected = own.forward(std::vector<double>(model.weights.begin(), model.weights.end()).data(), 1);
  const double* actual = other.forward(weights.data(), 1);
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
