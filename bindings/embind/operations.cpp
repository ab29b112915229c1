#include "operations.h"

#include <algorithm>
#include <array>

#include "network_options.h"

namespace modenet::embind {
namespace {

constexpr std::array productAxisNames{"channels", "rows", "cols", "all"};

val fromSlide(const Slide& slide) {
  return object({{"from", slide.from},
                 {"to", slide.to},
                 {"size", slide.size},
                 {"stride", slide.stride},
                 {"dilation", slide.dilation},
                 {"before", slide.before}});
}

val fromWindow(const Window& window) {
  return object({{"channels", window.channels}, {"rows", fromSlide(window.rows)}, {"cols", fromSlide(window.cols)}});
}

// Gives each operation's kind, and what an exporter needs to know of it besides its shapes.
struct Describe {
  const std::function<std::string(Index)>& nameAt;

  [[nodiscard]] val nameOfWeightsAt(Index offset) const { return toValue(nameAt(offset)); }

  val operator()(const ScaleInputs& /*operation*/) const { return object({{"kind", "scaleInputs"}}); }
  val operator()(const ModeProduct& product) const {
    return object({{"kind", "modeProduct"},
                   {"axis", nameOf(product.role, productAxisNames)},
                   {"weights", nameOfWeightsAt(product.offset)}});
  }
  val operator()(const Unfold& /*operation*/) const { return object({{"kind", "unfold"}}); }
  val operator()(const WindowProduct& product) const {
    return object({{"kind", "windowProduct"},
                   {"window", fromWindow(product.window)},
                   {"channels", product.channels},
                   {"weights", nameOfWeightsAt(product.offset)}});
  }
  val operator()(const Pool& pool) const {
    return object(
        {{"kind", "pool"}, {"window", fromWindow(pool.window)}, {"pooling", nameOf(pool.pooling, poolingNames)}});
  }
  val operator()(const ShareAbove& shares) const {
    return object({{"kind", "shareAbove"}, {"thresholds", nameOfWeightsAt(shares.offset)}});
  }
  val operator()(const Root& /*operation*/) const { return object({{"kind", "root"}}); }
  val operator()(const BiasActivation& operation) const {
    return object({{"kind", "biasActivation"},
                   {"sharing", operation.sharing},
                   {"activation", nameOf(operation.activation, activationNames)},
                   {"bias", operation.biasOffset ? nameOfWeightsAt(*operation.biasOffset) : val::undefined()}});
  }
  val operator()(const Dropout& /*operation*/) const { return object({{"kind", "dropout"}}); }
  val operator()(const BeginResidual& /*operation*/) const { return object({{"kind", "beginResidual"}}); }
  val operator()(const EndResidual& /*operation*/) const { return object({{"kind", "endResidual"}}); }
  val operator()(const Flatten& /*operation*/) const { return object({{"kind", "flatten"}}); }
  val operator()(const Cells& cells) const {
    Shape indices(cells.count);
    for (Index k = 0; k < cells.count; ++k) indices[k] = cells.cellOf(k).line * cells.extent.cols + cells.cellOf(k).col;
    return object({{"kind", "cells"}, {"indices", indices}});
  }
  val operator()(const Softmax& /*operation*/) const { return object({{"kind", "softmax"}}); }
  val operator()(const UnscaleOutputs& /*operation*/) const { return object({{"kind", "unscaleOutputs"}}); }
};

}  // namespace

val fromExtent(Extent extent) { return toValue(Shape{extent.channels, extent.rows, extent.cols}); }

val describeOperations(const Architecture& architecture) {
  return describeOperations(architecture.operations(), [&](Index offset) {
    return architecture.nameOf(*std::ranges::find(architecture.blocks(), offset, &WeightBlock::offset));
  });
}

val describeOperations(Operations operations, const std::function<std::string(Index)>& nameAt) {
  return listOf(operations, [&](const Operation& operation) {
    val description = std::visit(Describe{nameAt}, operation);
    description.set("input", fromExtent(inputOf(operation)));
    description.set("output", fromExtent(outputOf(operation)));
    return description;
  });
}

}  // namespace modenet::embind
