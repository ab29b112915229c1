#include "modenet/varying/data/table.h"

namespace modenet {
namespace {

constexpr std::size_t rowsPerWeighingStep = 1 << 16;

}  // namespace

Index rowCount(std::span<const Site> sites) {
  Index count = 0;
  for (const Site& site : sites) count += site.count;
  return count;
}

Index Table::addPoint(const double* values) {
  for (Index axis = 0; axis < layout.axes; ++axis) points.push_back(values[axis]);
  return std::ssize(points) / layout.axes - 1;
}

Site Table::addRows(Index point, Index count, double weight) {
  const Site site{point, rows(), count};
  inputs.resize(inputs.size() + count * layout.inputs);
  targets.resize(targets.size() + count * layout.outputs);
  weights.resize(targets.size(), static_cast<float>(weight));
  return site;
}

Task Table::weighRawErrors(const Scaling& scaling) {
  for (Index j = 0; j < layout.outputs; ++j) {
    if (scaling.transform(j).kind == Transform::Kind::None) continue;
    std::vector<double> stretches;
    double total = 0;
    double stretched = 0;
    for (Index at = j; at < std::ssize(targets); at += layout.outputs) {
      const double slope = scaling.transform(j).slope(scaling.raw(j, targets[at]));
      total += weights[at];
      stretched += weights[at] * stretches.emplace_back(1 / (slope * slope));
      if (stretches.size() % rowsPerWeighingStep == 0) co_await nextStep;
    }
    for (Index row = 0; row < rows(); ++row)
      weights[row * layout.outputs + j] *= static_cast<float>((1 + stretches[row] * total / stretched) / 2);
  }
}

}  // namespace modenet
