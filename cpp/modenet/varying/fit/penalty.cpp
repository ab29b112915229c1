#include "modenet/varying/fit/penalty.h"

#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"

namespace modenet {
namespace {

constexpr Index sizeTerm = -1;  // the other terms are numbered by the axis that they differentiate along
// The slope alone would favour weights that run straight between the nodes and kink at them.
constexpr double curvatureShare = 0.1;

}  // namespace

// One term of one layer's penalty: Σ over pairs of core terms of their overlap, times that of their functions on each
// axis.
struct Penalty::Layer {
  Layer(const Penalty& penalty, const double* theta, Index layerIndex, Index term)
      : unknowns(*penalty.unknowns_), layer(layerIndex) {
    for (Index axis = 0; axis < unknowns.axisCount(); ++axis) {
      const MatrixView<const double> functions = unknowns.functions(layer, axis).in(theta);
      overlaps.push_back(
          product(product(functions, penalty.metric(axis, term).matrix()).matrix(), functions.transposed()));
    }
  }

  // Multiplies each entry of a [terms, terms] matrix by the overlaps on every axis but one.
  void weigh(Tensor& pairs, Index skippedAxis) const {
    for (Index axis = 0; axis < unknowns.axisCount(); ++axis) {
      for (Index a = 0; axis != skippedAxis && a < pairs.rows(); ++a) {
        const double* overlap = overlaps[axis].row(unknowns.functionOf(layer, a, axis));
        double* row = pairs.row(a);
        for (Index b = 0; b < pairs.rows(); ++b) row[b] *= overlap[unknowns.functionOf(layer, b, axis)];
      }
    }
  }

  const Unknowns& unknowns;
  Index layer;
  std::vector<Tensor> overlaps;
};

Penalty::Penalty(const Unknowns& unknowns) : unknowns_(&unknowns) {
  for (Index axis = 0; axis < unknowns.axisCount(); ++axis) {
    std::vector<double> knots = unknowns.knots(axis);
    const double low = knots.front();
    const double span = knots.back() - low;
    for (double& knot : knots) knot = span > 0 ? (knot - low) / span : 0;
    const Splines cardinal = Splines::cardinal(knots);
    mass_.push_back(cardinal.innerProducts());
    Tensor& roughness = roughness_.emplace_back(cardinal.innerProducts(1));
    addScaled<double>(roughness.data(), roughness.data(), curvatureShare, cardinal.innerProducts(2).data(),
                      roughness.size());
  }
}

double Penalty::value(const double* theta, Strength strength) const {
  double total = 0;
  for (Index layer = 0; layer < unknowns_->layerCount(); ++layer) {
    const MatrixView<const double> core = unknowns_->core(layer).in(theta);
    const Tensor coreOverlaps = product(core.transposed(), core);
    for (Index term = sizeTerm; term < unknowns_->axisCount(); ++term) {
      const double weight = term == sizeTerm ? strength.size : strength.roughness;
      if (weight == 0) continue;
      Tensor pairs = coreOverlaps;
      Layer(*this, theta, layer, term).weigh(pairs, -1);
      for (const double pair : pairs.values()) total += pair * weight;
    }
  }
  return total;
}

void Penalty::addForms(const double* theta, Strength strength, double* slope, const MatrixView<double>* hessian) const {
  // Adds left ⊗ right, where `left` acts on a block's directions and `right` on its coefficients. A null left is I.
  const auto addForm = [&](const Unknowns::Block& block, const Tensor* left, const Tensor& right) {
    if (slope != nullptr) {
      const Tensor mixed = left != nullptr ? product(left->matrix(), block.in(theta)) : Tensor();
      multiply(block.in(slope), left != nullptr ? mixed.matrix() : block.in(theta), right.matrix(), Write::Add);
    }
    for (Index i = 0; hessian != nullptr && i < block.directions; ++i) {
      for (Index j = left != nullptr ? 0 : i; j <= i; ++j) {
        for (Index a = 0; a < block.coefficients; ++a) {
          double* to = &(*hessian)(block.offset + i * block.coefficients + a, block.offset + j * block.coefficients);
          addScaled(to, to, left != nullptr ? left->row(i)[j] : 1, right.row(a), block.coefficients);
        }
      }
    }
  };
  for (Index layer = 0; layer < unknowns_->layerCount(); ++layer) {
    const Unknowns::Block& core = unknowns_->core(layer);
    const Tensor coreOverlaps = product(core.in(theta).transposed(), core.in(theta));
    Tensor coreForm = Tensor::zeros(coreOverlaps.shape());
    for (Index term = sizeTerm; term < unknowns_->axisCount(); ++term) {
      const double weight = term == sizeTerm ? strength.size : strength.roughness;
      if (weight == 0) continue;
      const Layer overlaps(*this, theta, layer, term);
      Tensor pairs(coreOverlaps.shape());
      std::ranges::fill(pairs.values(), weight);
      overlaps.weigh(pairs, -1);
      addScaled(coreForm.data(), coreForm.data(), 1.0, pairs.data(), pairs.size());
      for (Index axis = 0; axis < unknowns_->axisCount(); ++axis) {
        const Unknowns::Block& functions = unknowns_->functions(layer, axis);
        pairs = coreOverlaps;
        overlaps.weigh(pairs, axis);
        Tensor form = Tensor::zeros({functions.directions, functions.directions});
        for (Index a = 0; a < pairs.rows(); ++a) {
          double* row = form.row(unknowns_->functionOf(layer, a, axis));
          for (Index b = 0; b < pairs.rows(); ++b)
            row[unknowns_->functionOf(layer, b, axis)] += weight * pairs.row(a)[b];
        }
        addForm(functions, &form, metric(axis, term));
      }
    }
    addForm(core, nullptr, coreForm);
  }
}

}  // namespace modenet
