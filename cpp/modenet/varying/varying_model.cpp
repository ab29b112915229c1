#include "modenet/varying/varying_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/varying/stacking.h"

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

VaryingModel::VaryingModel(std::shared_ptr<Model> local, std::vector<TensorProduct> layers, ThreadPool& pool,
                           std::vector<std::string> names)
    : local_(std::move(local)), layers_(std::move(layers)), pool_(&pool), names_(std::move(names)) {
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

void VaryingModel::reserveWorkspaces(Index count) {
  const Architecture& architecture = local_->architecture;
  while (std::ssize(workspaces_) < count) {
    Index terms = 1;
    for (const TensorProduct& layer : layers_) terms = std::max(terms, layer.termCount());
    workspaces_.push_back({Pass<double>(architecture.footprint(), architecture.blockCapacity()),
                           std::vector<double>(architecture.parameterCount()), std::vector<double>(axisCount(), NAN),
                           std::vector<double>(2 * terms)});
  }
}

void VaryingModel::moveTo(Workspace& workspace, const double* point) const {
  if (std::equal(workspace.point.begin(), workspace.point.end(), point)) return;
  for (std::size_t axis = 0; axis < workspace.point.size(); ++axis) workspace.point[axis] = point[axis];
  double* weights = workspace.weights.data();
  for (const TensorProduct& layer : layers_) {
    layer.evaluate(point, weights, workspace.scratch.data());
    weights += layer.valueCount();
  }
}

void VaryingModel::freezeInto(Model& network, const OperatingPoints& point) {
  if (network.architecture.spec() != local_->architecture.spec())
    fail(ErrorKind::Shape, {"The network does not have the model's local structure."});
  requireInRange(point, 1);
  reserveWorkspaces(1);
  moveTo(workspaces_[0], point.values);
  std::ranges::transform(workspaces_[0].weights, network.weights.begin(),
                         [](double weight) { return static_cast<float>(weight); });
  network.adoptScaling(*local_);
}

const double* VaryingModel::answer(Workspace& workspace, const double* point, const double* inputs, Index count) const {
  moveTo(workspace, point);
  return workspace.pass.forward(local_->architecture.operations(), local_->contextFor(workspace.weights.data(), count),
                                inputs);
}

const double* VaryingModel::answerAt(const double* point, const double* inputs) {
  if (workspaces_.empty()) reserveWorkspaces(1);
  return answer(workspaces_[0], point, inputs, 1);
}

void VaryingModel::predict(const OperatingPoints& points, const double* inputs, Index count, double* outputs) {
  const Architecture& architecture = local_->architecture;
  const Index in = architecture.input().size();
  const Index out = architecture.output().size();
  const Index axes = axisCount();
  requireInRange(points, count);
  requireFinite({inputs, count, in}, "inputs");
  if (count == 1) {
    const double* answers = answerAt(points.values, inputs);
    for (Index i = 0; i < out; ++i) outputs[i] = answers[i];
    return;
  }
  // Doubles fill half as many lanes as floats do.
  const double cost = 2 * architecture.forwardCost() * static_cast<double>(count);
  const Index shares = std::min<Index>(count, pool_->threadsFor(cost));
  reserveWorkspaces(shares);
  pool_->forEach(shares, cost, [&](Index share, int) {
    Workspace& workspace = workspaces_[share];
    const Selection rows = Selection{0, count}.share(share, shares);
    for (Index first = rows.first, end = rows.first + rows.count; first < end;) {
      const double* point = points.of(first, axes);
      const Index most = std::min(end - first, workspace.pass.capacity());
      Index run = points.shared ? most : 1;
      while (run < most && std::equal(point, point + axes, point + run * axes)) ++run;
      const double* answers = answer(workspace, point, inputs + first * in, run);
      for (Index i = 0; i < run * out; ++i) outputs[first * out + i] = answers[i];
      first += run;
    }
  });
}

std::vector<TpForm> VaryingModel::canonicalForms() const {
  Reduction same;
  for (const TensorProduct& layer : layers_)
    same.ranks.emplace_back(layer.core.shape().begin(), layer.core.shape().end() - 1);
  return decomposed(same);
}

VaryingModel::Truncation VaryingModel::truncated(const Reduction& reduction) const {
  std::vector<TpForm> forms = decomposed(reduction);
  double lost = 0;
  double total = 0;
  for (const TpForm& form : forms) {
    const double squares = squaredNorm(form.singularValues[0].data(), std::ssize(form.singularValues[0]));
    lost += squares * form.relativeError * form.relativeError;
    total += squares;
  }
  return {{local_, productsOf(std::move(forms)), *pool_, names_}, total > 0 ? std::sqrt(lost / total) : 0};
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
