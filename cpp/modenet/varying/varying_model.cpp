#include "modenet/varying/varying_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/core/set_up.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/varying/stacking.h"

namespace modenet {
namespace {

MODENET_SET_UP [[noreturn]] void refuseInRow(const std::string& name, double value, const Range& range, Index row,
                                             Index rows) {
  refuseOutOfRange(rows > 1 ? join({name, " in row ", row}) : name, value, range.low, range.high);
}

}  // namespace

MODENET_SET_UP void Reduction::validate(Index layers, Index axes) const {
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

MODENET_SET_UP HosvdOptions Reduction::forLayer(Index layer) const {
  return {.ranks = ranks.empty() ? Shape() : ranks[std::min(layer, std::ssize(ranks) - 1)], .tolerance = tolerance};
}

MODENET_SET_UP Reduction ranksOf(const std::vector<TensorProduct>& layers) {
  Reduction same;
  for (const TensorProduct& layer : layers)
    same.ranks.emplace_back(layer.core.shape().begin(), layer.core.shape().end() - 1);
  return same;
}

Index parameterCount(const std::vector<TensorProduct>& layers) {
  Index count = 0;
  for (const TensorProduct& layer : layers) {
    count += layer.core.size();
    for (const Splines& axis : layer.axes) count += axis.values().size();
  }
  return count;
}

void requireVariable(const NetworkSpec& spec) {
  if (spec.hasWindows())
    fail(ErrorKind::Value, {"A VaryingModel takes dense and bilinear layers, but these have a window or a pooling."});
}

MODENET_SET_UP VaryingModel::VaryingModel(std::shared_ptr<Model> local, std::vector<TensorProduct> layers,
                                          ThreadPool& pool, Columns columns, std::shared_ptr<Uncertainty> uncertainty)
    : local_(std::move(local)),
      layers_(std::move(layers)),
      pool_(&pool),
      columns_(std::move(columns)),
      uncertainty_(std::move(uncertainty)),
      blockCapacity_(local_->architecture.blockCapacity()) {
  requireVariable(local_->architecture.spec());
  const std::vector<Layer>& structure = local_->architecture.layers();
  const auto fits = [&](const TensorProduct& product, const Layer& layer) {
    return product.valueCount() == layer.size &&
           std::ranges::equal(product.axes, layers_[0].axes, {}, &Splines::knots, &Splines::knots);
  };
  if (!std::ranges::equal(layers_, structure, fits))
    fail(ErrorKind::Shape, {"The cores do not match the local network."});
  const Index in = local_->architecture.input().size();
  if (columns_.transforms.empty()) columns_.transforms.resize(axisCount());
  const auto matches = [&](const Uncertainty& own) {
    return own.terms().rows() == local_->architecture.output().size() &&
           (own.dimensions() == axisCount() || own.dimensions() == axisCount() + in);
  };
  if (std::ssize(columns_.transforms) != axisCount() || (uncertainty_ && !matches(*uncertainty_)) ||
      (!columns_.inputRanges.empty() && std::ssize(columns_.inputRanges) != in))
    fail(ErrorKind::Shape, {"The transforms, ranges or uncertainty do not match the model."});
  for (const Splines& axis : layers_[0].axes)
    ranges_.push_back(Range::of(columns_.transforms[ranges_.size()], axis.knots().front(), axis.knots().back()));
}

MODENET_SET_UP Grid VaryingModel::grid() const {
  Grid grid;
  for (const Splines& axis : layers_[0].axes) grid.push_back(axis.knots());
  return grid;
}

void VaryingModel::requireInRange(const OperatingPoints& points, Index count) const {
  if (points.shared) count = 1;
  const double* value = points.values;
  for (Index row = 0; row < count; ++row) {
    for (Index axis = 0; axis < std::ssize(ranges_); ++axis, ++value) {
      if (!ranges_[axis].accepts(*value) && !(points.clamp && std::isfinite(*value)))
        refuseInRow(nameOfParameter(axis, columns_.names), *value, ranges_[axis], row, count);
    }
  }
}

const double* VaryingModel::admitInputs(const double* inputs, Index count, bool clamp,
                                        std::vector<double>& clamped) const {
  const Index in = local_->architecture.input().size();
  requireFinite({inputs, count, in}, "inputs");
  for (Index row = 0; row < count && !columns_.inputRanges.empty(); ++row) {
    for (Index i = 0; i < in; ++i) {
      const Range& range = columns_.inputRanges[i];
      const double value = inputs[row * in + i];
      if (range.accepts(value)) continue;
      if (!clamp) refuseInRow(columns_.nameOfInput(i), value, range, row, count);
      if (clamped.empty()) clamped.assign(inputs, inputs + count * in);
      clamped[row * in + i] = value < range.least ? range.least : range.most;
    }
  }
  return clamped.empty() ? inputs : clamped.data();
}

void VaryingModel::place(const double* point, bool clamp, double* to) const {
  for (std::size_t axis = 0; axis < ranges_.size(); ++axis) {
    to[axis] = columns_.transforms[axis].apply(point[axis]);
    const std::vector<double>& knots = layers_[0].axes[axis].knots();
    if (clamp) to[axis] = std::clamp(to[axis], knots.front(), knots.back());
  }
}

void VaryingModel::weightsAt(const double* place, double* weights, std::vector<double>& scratch, Index along) const {
  for (const TensorProduct& layer : layers_) {
    if (std::ssize(scratch) < 2 * layer.termCount()) scratch.resize(2 * layer.termCount());
    layer.evaluate(place, weights, scratch.data(), along);
    weights += layer.valueCount();
  }
}

MODENET_SET_UP void VaryingModel::reserveWorkspaces(Index count) {
  const Architecture& architecture = local_->architecture;
  while (std::ssize(workspaces_) < count) {
    const std::vector<double> nowhere(axisCount(), NAN);
    workspaces_.push_back({Pass<double>(architecture.footprint(), blockCapacity_),
                           std::vector<double>(architecture.parameterCount()), nowhere, nowhere});
    // Without parameters there is only one place, so nothing ever moves there.
    if (nowhere.empty()) weightsAt(nullptr, workspaces_.back().weights.data(), workspaces_.back().scratch);
  }
}

void VaryingModel::moveTo(Workspace& workspace, const double* point, bool clamp) const {
  place(point, clamp, workspace.nextPlace.data());
  if (workspace.nextPlace == workspace.place) return;
  workspace.place.swap(workspace.nextPlace);
  weightsAt(workspace.place.data(), workspace.weights.data(), workspace.scratch);
}

MODENET_SET_UP void VaryingModel::freezeInto(Model& network, const OperatingPoints& point) {
  if (network.architecture.spec() != local_->architecture.spec())
    fail(ErrorKind::Shape, {"The network does not have the model's local structure."});
  requireInRange(point, 1);
  reserveWorkspaces(1);
  moveTo(workspaces_[0], point.values, point.clamp);
  std::ranges::transform(workspaces_[0].weights, network.weights.begin(),
                         [](double weight) { return static_cast<float>(weight); });
  network.adoptScaling(*local_);
}

const double* VaryingModel::answer(Workspace& workspace, const double* inputs, Index count) const {
  return workspace.pass.forward(local_->architecture.operations(), local_->contextFor(workspace.weights.data(), count),
                                inputs);
}

const double* VaryingModel::answerAt(const double* point, const double* inputs, bool clamp, Index count) {
  if (workspaces_.empty()) reserveWorkspaces(1);
  moveTo(workspaces_[0], point, clamp);
  return answer(workspaces_[0], inputs, count);
}

void VaryingModel::predict(const OperatingPoints& points, const double* inputs, Index count, double* outputs) {
  const Architecture& architecture = local_->architecture;
  const Index in = architecture.input().size();
  const Index out = architecture.output().size();
  const Index axes = axisCount();
  requireInRange(points, count);
  std::vector<double> clamped;
  inputs = admitInputs(inputs, count, points.clamp, clamped);
  if (count == 1) {
    const double* answers = answerAt(points.values, inputs, points.clamp);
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
      moveTo(workspace, point, points.clamp);
      const double* answers = answer(workspace, inputs + first * in, run);
      for (Index i = 0; i < run * out; ++i) outputs[first * out + i] = answers[i];
      first += run;
    }
  });
}

MODENET_SET_UP std::vector<TpForm> VaryingModel::canonicalForms() const { return decomposed(ranksOf(layers_)); }

MODENET_SET_UP VaryingModel::Truncation VaryingModel::truncated(const Reduction& reduction) const {
  std::vector<TpForm> forms = decomposed(reduction);
  double lost = 0;
  double total = 0;
  for (const TpForm& form : forms) {
    const double squares = squaredNorm(form.singularValues[0].data(), std::ssize(form.singularValues[0]));
    lost += squares * form.relativeError * form.relativeError;
    total += squares;
  }
  return {{local_, productsOf(std::move(forms)), *pool_, columns_}, total > 0 ? std::sqrt(lost / total) : 0};
}

MODENET_SET_UP std::vector<TpForm> VaryingModel::decomposed(const Reduction& reduction) const {
  if (axisCount() == 0) fail(ErrorKind::Value, {"This model has no parameters, and so no ranks to reduce."});
  reduction.validate(std::ssize(layers_), axisCount());
  std::vector<TpForm> forms;
  forms.reserve(layers_.size());
  for (const TensorProduct& layer : layers_)
    forms.push_back(tpTransform(layer, reduction.forLayer(std::ssize(forms)), *pool_));
  return forms;
}

}  // namespace modenet
