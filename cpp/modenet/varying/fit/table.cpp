#include "modenet/varying/fit/table.h"

#include <algorithm>
#include <numeric>

#include "modenet/core/error.h"

namespace modenet {
namespace {

// A grid's nodes and a core's terms both grow exponentially with the parameters.
constexpr Index maxAxes = 8;

// Keeps the work of one site short, so that sites share out evenly and a fit can pause between them.
constexpr Index maxRowsOfSite = 512;

// By operating point, then by value, so that the order in which the rows came makes no difference.
std::vector<std::int32_t> sortedRows(const Measurements& rows, Index inputSize) {
  std::vector<std::int32_t> order(rows.samples.count);
  std::iota(order.begin(), order.end(), 0);
  const auto compare = [](const auto* values, Index size, Index a, Index b) {
    const auto [first, second] = std::mismatch(values + a * size, values + (a + 1) * size, values + b * size);
    return first == values + (a + 1) * size ? 0 : (*first < *second ? -1 : 1);
  };
  const auto before = [&](std::int32_t a, std::int32_t b) {
    int sign = compare(rows.parameters, rows.axes, a, b);
    if (sign == 0)
      sign = rows.samples.inputs.visit([&](const auto* inputs) { return compare(inputs, inputSize, a, b); });
    return sign != 0 ? sign < 0 : a < b;
  };
  // A heap sort is a tenth of the code of std::sort.
  std::ranges::make_heap(order, before);
  std::ranges::sort_heap(order, before);
  return order;
}

}  // namespace

void Measurements::validate(const NetworkSpec& spec) const {
  requireValue(axes >= 1 && axes <= maxAxes, "The number of parameters", static_cast<double>(axes), "from 1 to 8");
  requireLearnable(samples, spec, "inputs", "outputs");
  requireFinite({parameters, samples.count, axes}, "parameters");
}

Index rowCount(std::span<const Site> sites) {
  Index count = 0;
  for (const Site& site : sites) count += site.count;
  return count;
}

Table::Table(const Measurements& measurements, Model& model) {
  const Samples& samples = measurements.samples;
  const Index axes = measurements.axes;
  const bool classifies = model.architecture.spec().classifies;
  const Index in = model.architecture.input().size();
  const Index out = classifies ? 1 : model.architecture.output().size();
  requireFits(static_cast<double>(samples.count) * static_cast<double>(in) * sizeof(float), "inputs");
  const std::vector<std::int32_t> order = sortedRows(measurements, in);
  const auto learn = [](Scaling& scaling, const Rows& rows) {
    if (scaling.state() != Scaling::State::Fixed) scaling.adopt(Estimate(rows, scaling.role(), Trim::Nothing));
  };
  learn(model.inputScaling, model.inputsOf(samples, {0, samples.count, order.data()}));
  learn(model.targetScaling, model.targetsOf(samples, {0, samples.count, order.data()}));

  inputs.resize(samples.count * in);
  targets.resize(samples.count * out);
  std::vector<double> distinct;
  for (Index row = 0; row < samples.count; ++row) {
    const double* point = measurements.parameters + order[row] * axes;
    const bool isNew = row == 0 || !std::equal(point, point + axes, distinct.end() - axes);
    for (Index axis = 0; isNew && axis < axes; ++axis) distinct.push_back(point[axis]);
    if (isNew || sites.back().count == maxRowsOfSite) sites.push_back({std::ssize(distinct) / axes - 1, row, 0});
    ++sites.back().count;

    model.inputScaling.apply({&inputs[row * in], 1, in}, samples.inputs + order[row] * in);
    // A classifier's target scaling is the identity, so its labels pass through.
    model.targetScaling.apply({&targets[row * out], 1, out}, samples.targets + order[row] * out);
  }
  points = Tensor::copyOf({distinct.data(), std::ssize(distinct) / axes, axes});
}

}  // namespace modenet
