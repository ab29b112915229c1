#include "modenet/varying/alignment.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "modenet/kernels/elementwise.h"
#include "modenet/tensor/mode_product.h"
#include "modenet/varying/assignment.h"

namespace modenet {
namespace {

// Each layer's best order depends on its neighbours', and a few rounds settle them.
constexpr int sweeps = 4;
// Finding the best order takes time by the cube of the units.
constexpr Index maxUnits = 512;

enum Axis : std::uint8_t { Channel, Row, Col };

// A block of weights, seen along the mode that counts the units of one axis of a hidden layer.
struct Slice {
  Index offset;
  ModeLayout layout;
  int power;  // of a unit's scale, that its weights here take: 1 on the way in, −1 on the way out

  [[nodiscard]] Index at(Index unit, Index column) const {
    return offset + (column / layout.inner * layout.size + unit) * layout.inner + column % layout.inner;
  }
};

std::vector<Slice> slicesOf(const Architecture& architecture, Index layer, Axis axis) {
  const Extent extent = architecture.layers()[layer].output;
  const Shape sizes{extent.channels, extent.rows, extent.cols};
  std::vector<Slice> slices;
  for (const WeightBlock& block : architecture.blocks()) {
    const Index cols = block.shape.back();
    const auto add = [&](Index inner, int power) {
      slices.push_back({block.offset, {block.size / sizes[axis] / inner, sizes[axis], inner}, power});
    };
    const Index within = ModeLayout::of(sizes, axis).inner;
    const WeightRole role = block.role;
    if (block.layer == layer) {
      if (role == WeightRole::Bias) add(within, 1);
      if (axis == Channel && role != WeightRole::Bias) add(block.size / extent.channels, role == WeightRole::A ? 1 : 0);
      if ((axis == Row && role == WeightRole::A) || (axis == Col && role == WeightRole::Dense)) add(cols, 1);
      if (axis == Col && role == WeightRole::B) add(1, 1);
    } else if (block.layer == layer + 1) {
      if (role == WeightRole::Dense) add(within, -1);
      if ((axis == Channel && role == WeightRole::Mix) || (axis == Row && role == WeightRole::A)) add(1, -1);
      if (axis == Col && role == WeightRole::B) add(cols, -1);
    }
  }
  return slices;
}

// Each unit's weights in the slices of one power, as a row.
Tensor unitRows(const std::vector<Slice>& slices, const double* weights, int power) {
  std::vector<double> values;
  const Index units = slices[0].layout.size;
  for (Index unit = 0; unit < units; ++unit) {
    for (const Slice& slice : slices) {
      for (Index column = 0; slice.power == power && column < slice.layout.columns(); ++column) {
        values.push_back(weights[slice.at(unit, column)]);
      }
    }
  }
  return Tensor::copyOf({values.data(), units, std::ssize(values) / units});
}

void alignAxis(const std::vector<Slice>& slices, Activation activation, std::vector<double>& weights,
               const double* reference) {
  const bool odd = activation == Activation::Tanh || activation == Activation::Identity;
  const bool homogeneous = activation != Activation::Tanh && activation != Activation::Sigmoid;
  const auto overlap = [&](int power) {
    return product(unitRows(slices, reference, power).matrix(),
                   unitRows(slices, weights.data(), power).matrix().transposed());
  };
  Tensor signs = overlap(1);
  addScaled<double>(signs.data(), signs.data(), 1, overlap(-1).data(), signs.size());
  Tensor scores = signs;
  for (double& score : scores.values()) score = odd ? std::abs(score) : score;
  const Shape source = bestAssignment(scores);

  const std::vector<double> before = weights;
  const auto balance = [&](const double* of, Index unit) {
    double in = 0;
    double out = 0;
    for (const Slice& slice : slices) {
      for (Index column = 0; slice.power != 0 && column < slice.layout.columns(); ++column)
        (slice.power > 0 ? in : out) += of[slice.at(unit, column)] * of[slice.at(unit, column)];
    }
    return in / out;
  };
  for (Index unit = 0; unit < scores.rows(); ++unit) {
    double factor =
        homogeneous ? std::sqrt(std::sqrt(balance(reference, unit) / balance(before.data(), source[unit]))) : 1;
    if (!std::isnormal(factor)) factor = 1;
    if (odd && signs.row(unit)[source[unit]] < 0) factor = -factor;
    for (const Slice& slice : slices) {
      const double applied = slice.power == 0 ? 1 : slice.power > 0 ? factor : 1 / factor;
      for (Index column = 0; column < slice.layout.columns(); ++column)
        weights[slice.at(unit, column)] = applied * before[slice.at(source[unit], column)];
    }
  }
}

// (c·A, B/c) is the same layer. This picks the size of c, and takes its sign as given.
void balanceFactors(const Architecture& architecture, Index layer, double sign, std::vector<double>& weights,
                    const double* reference) {
  const auto& blocks = architecture.blocks();
  const auto a = std::ranges::find_if(
      blocks, [layer](const WeightBlock& block) { return block.layer == layer && block.role == WeightRole::A; });
  if (a == blocks.end()) return;
  const auto b = a + 1;
  const auto ratio = [&](const double* of) {
    return squaredNorm(of + a->offset, a->size) / squaredNorm(of + b->offset, b->size);
  };
  const double size = std::sqrt(std::sqrt(ratio(reference) / ratio(weights.data())));
  const double factor = sign * (std::isnormal(size) ? size : 1);
  scale(&weights[a->offset], factor, a->size);
  scale(&weights[b->offset], 1 / factor, b->size);
}

void alignLayer(const Architecture& architecture, Index layer, double sign, std::vector<double>& weights,
                const double* reference) {
  balanceFactors(architecture, layer, sign, weights, reference);
  // A residual connection ties a layer's order to its neighbour's, and the last layer's is that of the outputs.
  const std::vector<Layer>& layers = architecture.layers();
  if (layer + 1 == std::ssize(layers) || layers[layer].spec.residual || layers[layer + 1].spec.residual) return;
  for (const Axis axis : {Row, Col, Channel, Row, Col}) {
    const Extent extent = layers[layer].output;
    const Index units = axis == Row ? extent.rows : axis == Col ? extent.cols : extent.channels;
    const bool isDense = layers[layer].spec.kind() == LayerKind::Dense;
    if ((units == 1 && (axis == Channel || (isDense && axis == Row))) || units > maxUnits) continue;
    alignAxis(slicesOf(architecture, layer, axis), layers[layer].spec.activation, weights, reference);
  }
}

}  // namespace

// Coordinate descent on the distance, one axis of one layer at a time (weight matching, Ainsworth et al.).
void align(const Architecture& architecture, double* weights, const double* reference) {
  const Index size = architecture.parameterCount();
  std::vector<double> best(weights, weights + size);
  const auto distance = [&](std::vector<double> candidate) {
    addScaled(candidate.data(), candidate.data(), -1.0, reference, size);
    return squaredNorm(candidate.data(), size);
  };
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (Index layer = 0; layer < std::ssize(architecture.layers()); ++layer) {
      std::vector<double> flipped = best;
      alignLayer(architecture, layer, 1, best, reference);
      if (architecture.layers()[layer].spec.kind() == LayerKind::Dense) continue;
      alignLayer(architecture, layer, -1, flipped, reference);
      if (distance(flipped) < distance(best)) best = std::move(flipped);
    }
  }
  std::ranges::copy(best, weights);
}

}  // namespace modenet
