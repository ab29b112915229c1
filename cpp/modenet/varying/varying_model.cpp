#include "modenet/varying/varying_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/network/loss.h"
#include "modenet/network/runner.h"

namespace modenet {

void Reduction::validate(Index layers, Index axes) const {
  if (ranks.size() > 1 && std::ssize(ranks) != layers) {
    fail(ErrorKind::Shape, {"ranks has ", ranks.size(), " lists, but the local network has ", layers, " layers."});
  }
  for (const Shape& ofLayer : ranks) {
    if (ofLayer.size() != 1 && std::ssize(ofLayer) != axes) {
      fail(ErrorKind::Shape, {"ranks is ", describe(ofLayer), ", but there are ", axes, " parameters."});
    }
    for (const Index rank : ofLayer) requireValue(rank >= 1, "A rank", static_cast<double>(rank), "at least 1");
  }
  const double error = tolerance.value_or(0);
  requireValue(error >= 0 && error < 1, "tolerance", error, "at least 0 and below 1");
}

HosvdOptions Reduction::forLayer(Index layer) const {
  return {.ranks = ranks.empty() ? Shape() : ranks[std::min(layer, std::ssize(ranks) - 1)], .tolerance = tolerance};
}

Index parameterCount(const std::vector<TensorProduct>& layers) {
  Index count = 0;
  for (const TensorProduct& layer : layers) {
    count += layer.core.size();
    for (const Splines& axis : layer.axes) count += axis.values().size();
  }
  return count;
}

VaryingModel::VaryingModel(std::shared_ptr<Model> local, std::vector<TensorProduct> layers, ThreadPool& pool)
    : local_(std::move(local)), layers_(std::move(layers)), pool_(&pool) {
  const std::vector<Layer>& structure = local_->architecture.layers();
  const auto fits = [&](const TensorProduct& product, const Layer& layer) {
    return product.valueCount() == layer.size && !product.axes.empty() &&
           std::ranges::equal(product.axes, layers_[0].axes, {}, &Splines::knots, &Splines::knots);
  };
  if (!std::ranges::equal(layers_, structure, fits))
    fail(ErrorKind::Shape, {"The cores do not match the local network."});
}

Grid VaryingModel::grid() const {
  Grid grid;
  for (const Splines& axis : layers_[0].axes) grid.push_back(axis.knots());
  return grid;
}

void VaryingModel::admit(double* points, Index count, bool clamp) const {
  admitPoints(layers_[0], points, count, clamp, names);
}

void VaryingModel::reserveLanes(Index count) {
  const Architecture& architecture = local_->architecture;
  while (std::ssize(lanes_) < count) {
    Index terms = 1;
    for (const TensorProduct& layer : layers_) terms = std::max(terms, layer.termCount());
    lanes_.push_back({Pass<double>(architecture, blockCapacity(architecture)),
                      std::vector<double>(architecture.parameterCount()), std::vector<double>(axisCount(), NAN),
                      std::vector<double>(2 * terms)});
  }
}

void VaryingModel::moveTo(Lane& lane, const double* point) const {
  if (std::equal(lane.point.begin(), lane.point.end(), point)) return;
  for (std::size_t axis = 0; axis < lane.point.size(); ++axis) lane.point[axis] = point[axis];
  double* weights = lane.weights.data();
  for (const TensorProduct& layer : layers_) {
    layer.evaluate(point, weights, lane.scratch.data());
    weights += layer.valueCount();
  }
}

const std::vector<double>& VaryingModel::weightsAt(const double* point) {
  reserveLanes(1);
  moveTo(lanes_[0], point);
  return lanes_[0].weights;
}

void VaryingModel::predictBlock(Lane& lane, const double* inputs, Index count, double* outputs) const {
  const Scaling& in = local_->inputScaling;
  for (Index s = 0; s < count; ++s) {
    const MatrixView<double> to = lane.pass.input(s, count);
    for (Index row = 0, i = 0; row < to.rows; ++row) {
      for (Index col = 0; col < to.cols; ++col, ++i, ++inputs) {
        to(row, col) = in.scaled(i, *inputs);
        if (in.logTerms().any()) to(row, col) += in.logTerms().at(i, *inputs);
      }
    }
  }
  const Index size = local_->architecture.output().size();
  const double* scores = lane.pass.forward(lane.weights.data(), count);
  if (local_->architecture.spec().classifies) {
    softmax<double>(outputs, {scores, count, size});
    return;
  }
  const Scaling& out = local_->targetScaling;
  for (Index s = 0; s < count; ++s) {
    for (Index i = 0; i < size; ++i) *outputs++ = out.raw(i, *scores++);
  }
}

void VaryingModel::predict(const double* points, Index pointStride, const double* inputs, Index count,
                           double* outputs) {
  const Architecture& architecture = local_->architecture;
  const Index in = architecture.input().size();
  const Index out = architecture.output().size();
  const double cost = count == 1 ? 0 : 2 * forwardCost(architecture) * static_cast<double>(count);
  const Index shares = std::min<Index>(count, pool_->threadsFor(cost));
  reserveLanes(shares);
  pool_->forEach(shares, cost, [&](Index share, int) {
    Lane& lane = lanes_[share];
    const Selection rows = Selection{0, count}.share(share, shares);
    for (Index first = rows.first, end = rows.first + rows.count; first < end;) {
      const double* point = points + first * pointStride;
      Index run = 1;
      while (run < std::min(end - first, lane.pass.capacity()) &&
             std::equal(point, point + pointStride, point + run * pointStride))
        ++run;
      moveTo(lane, point);
      predictBlock(lane, inputs + first * in, run, outputs + first * out);
      first += run;
    }
  });
}

std::vector<TpForm> VaryingModel::decomposed(const Reduction& reduction) const {
  reduction.validate(std::ssize(layers_), axisCount());
  std::vector<TpForm> forms;
  forms.reserve(layers_.size());
  for (const TensorProduct& layer : layers_)
    forms.push_back(tpTransform(layer, reduction.forLayer(std::ssize(forms)), *pool_));
  return forms;
}

}  // namespace modenet
