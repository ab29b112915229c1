#include "modenet/varying/fit/unknowns.h"

#include <algorithm>
#include <utility>

#include "modenet/core/set_up.h"
#include "modenet/kernels/copy.h"
#include "modenet/kernels/product.h"

namespace modenet {

MODENET_SET_UP Unknowns::Unknowns(const Architecture& architecture)
    : functionOfTerm_(1), layers_(1), weights_(architecture.parameterCount()), coefficients_(1) {
  addBlock(weights_, 0, 1);
}

MODENET_SET_UP Unknowns::Unknowns(const std::vector<TensorProduct>& layers) : layers_(std::ssize(layers)) {
  Shape firstOfAxis;
  for (const Splines& axis : layers[0].axes) {
    cardinals_.push_back(Splines::cardinal(axis.knots()));
    firstOfAxis.push_back(std::exchange(coefficients_, coefficients_ + cardinals_.back().count()));
  }
  for (const TensorProduct& layer : layers) {
    addBlock(layer.valueCount(), std::exchange(coefficients_, coefficients_ + layer.termCount()), layer.termCount());
    Shape& functions = functionOfTerm_.emplace_back(layer.termCount() * axisCount());
    for (Index term = 0; term < layer.termCount(); ++term) {
      for (Index axis = axisCount() - 1, rest = term; axis >= 0; rest /= layer.axes[axis--].count()) {
        functions[term * axisCount() + axis] = rest % layer.axes[axis].count();
      }
    }
  }
  weights_ = directions_;
  for (const TensorProduct& layer : layers) {
    for (Index axis = 0; axis < axisCount(); ++axis)
      addBlock(layer.axes[axis].count(), firstOfAxis[axis], cardinals_[axis].count());
  }
}

MODENET_SET_UP void Unknowns::addBlock(Index directions, Index firstCoefficient, Index coefficients) {
  blocks_.push_back({size_, directions_, directions, firstCoefficient, coefficients});
  size_ += directions * coefficients;
  directions_ += directions;
}

MODENET_SET_UP std::vector<double> Unknowns::pack(const std::vector<TensorProduct>& layers) const {
  std::vector<double> theta(size_);
  for (Index layer = 0; layer < layers_; ++layer) {
    copyMatrix(core(layer).in(theta.data()), layers[layer].terms().transposed());
    for (Index axis = 0; axis < axisCount(); ++axis) {
      copyMatrix(functions(layer, axis).in(theta.data()), layers[layer].axes[axis].values().matrix().transposed());
    }
  }
  return theta;
}

MODENET_SET_UP std::vector<TensorProduct> Unknowns::unpack(const std::vector<double>& theta) const {
  std::vector<TensorProduct> layers(layers_);
  for (Index layer = 0; layer < layers_; ++layer) {
    Shape shape;
    for (Index axis = 0; axis < axisCount(); ++axis) {
      layers[layer].axes.emplace_back(knots(axis),
                                      Tensor::copyOf(functions(layer, axis).in(theta.data()).transposed()));
      shape.push_back(functions(layer, axis).directions);
    }
    shape.push_back(core(layer).directions);
    layers[layer].core = Tensor::copyOf(core(layer).in(theta.data()).transposed());
    layers[layer].core.resize(shape);
  }
  return layers;
}

// Each term's product of weighting functions, leaving one axis out.
void Unknowns::weighTerms(Frame& frame, Index layer, Index skippedAxis, double* to) const {
  const Index terms = core(layer).coefficients;
  std::fill_n(to, terms, 1.0);
  for (Index axis = 0; axis < axisCount(); ++axis) {
    const double* values = &frame.directions[functions(layer, axis).firstDirection];
    for (Index term = 0; axis != skippedAxis && term < terms; ++term) to[term] *= values[functionOf(layer, term, axis)];
  }
}

void Unknowns::moveTo(Frame& frame, const double* theta, const double* point, bool withSensitivity) const {
  frame.coefficients.resize(coefficients_);
  frame.directions.resize(directions_);
  const auto combine = [&](const Block& block) {
    multiply<double>({&frame.directions[block.firstDirection], block.directions, 1}, block.in(theta),
                     {&frame.coefficients[block.firstCoefficient], block.coefficients, 1});
  };
  for (Index axis = 0; axis < axisCount(); ++axis)
    cardinals_[axis].evaluate(point[axis], &frame.coefficients[functions(0, axis).firstCoefficient]);
  std::for_each(blocks_.begin() + layers_, blocks_.end(), combine);
  for (Index layer = 0; layer < layers_; ++layer) {
    weighTerms(frame, layer, -1, &frame.coefficients[core(layer).firstCoefficient]);
    combine(core(layer));
  }
  if (!withSensitivity || axisCount() == 0) return;

  // A layer's functions move only its own weights, so the rest stays zero.
  if (frame.sensitivity.size() == 0) frame.sensitivity = Tensor::zeros({directions_ - weights_, weights_});
  for (Index layer = 0; layer < layers_; ++layer) {
    const Block& terms = core(layer);
    const Index first = functions(layer, 0).firstDirection;
    const Block& last = functions(layer, axisCount() - 1);
    const Index count = last.firstDirection + last.directions - first;
    frame.scratch.assign((count + 1) * terms.coefficients, 0);
    const MatrixView<double> selection{frame.scratch.data(), count, terms.coefficients};
    double* others = &frame.scratch[count * terms.coefficients];
    for (Index axis = 0; axis < axisCount(); ++axis) {
      weighTerms(frame, layer, axis, others);
      const Index row = functions(layer, axis).firstDirection - first;
      for (Index term = 0; term < terms.coefficients; ++term)
        selection(row + functionOf(layer, term, axis), term) = others[term];
    }
    multiply(frame.sensitivity.matrix().block(first - weights_, terms.firstDirection, count, terms.directions),
             selection, terms.in(theta).transposed());
  }
}

}  // namespace modenet
