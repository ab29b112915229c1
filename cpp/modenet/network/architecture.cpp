#include "modenet/network/architecture.h"

#include <algorithm>
#include <array>
#include <utility>

#include "modenet/core/error.h"

namespace modenet {
namespace {

constexpr double maxParameters = 1 << 24;
constexpr double maxValuesInPass = 1 << 25;
constexpr std::size_t maxLayers = 256;

// A·X·B in the cheaper order, after the channels are mixed. The first layer needs no gradient for its input,
// so there the first product is done twice in a training step and the second three times.
std::vector<ModeProduct> bilinearProducts(Extent in, Extent out, bool isFirstLayer) {
  std::vector<ModeProduct> products;
  const bool mixes = in.channels > 1;
  if (mixes) products.push_back({WeightRole::Mix, 1, in.channels, out.channels, in.rows * in.cols, false});
  const double firstShare = isFirstLayer && !mixes ? 2.0 / 3 : 1;
  const auto volume = [](Index a, Index b, Index c) { return static_cast<double>(a * b) * static_cast<double>(c); };
  const double aFirst = firstShare * volume(in.rows, in.cols, out.rows) + volume(out.rows, out.cols, in.cols);
  const double bFirst = firstShare * volume(in.rows, in.cols, out.cols) + volume(out.rows, out.cols, in.rows);
  if (aFirst <= bFirst) {
    products.push_back({WeightRole::A, out.channels, in.rows, out.rows, in.cols, !mixes});
    products.push_back({WeightRole::B, out.channels, in.cols, out.cols, out.rows, false});
  } else {
    products.push_back({WeightRole::B, out.channels, in.cols, out.cols, in.rows, !mixes});
    products.push_back({WeightRole::A, out.channels, in.rows, out.rows, out.cols, false});
  }
  return products;
}

Shape weightShape(const ModeProduct& product) {
  Shape shape = product.role == WeightRole::B ? Shape{product.from, product.to} : Shape{product.to, product.from};
  if (product.channels > 1) shape.insert(shape.begin(), product.channels);
  return shape;
}

Shape headShape(const NetworkSpec& spec, Extent output) {
  if (spec.head == Head::Dense) return {output.size()};
  return spec.output.size() == 1 ? Shape{output.size(), 1} : spec.output;
}

}  // namespace

Architecture::Architecture(NetworkSpec spec)
    : spec_(std::move(spec)), input_(Extent::of(spec_.input, "input")), output_(Extent::of(spec_.output, "output")) {
  requireValue(spec_.layers.size() <= maxLayers, "The number of layers", static_cast<double>(spec_.layers.size()),
               "at most 256");
  if (spec_.classifies)
    requireValue(output_.size() >= 2, "output.classes", static_cast<double>(output_.size()), "at least 2");
  widest_ = input_.size();
  for (const LayerSpec& layer : spec_.layers) addLayer(layer, join({"layers[", layers_.size(), "]"}));
  if (spec_.head != Head::Cells) {
    addLayer({headShape(spec_, output_), spec_.headActivation, spec_.headBias}, "output");
  } else if (layers_.empty() || layers_.back().output.size() < output_.size()) {
    fail(ErrorKind::Shape, {"The last layer must have a cell for each of the ", output_.size(), " outputs."});
  }
}

void Architecture::addLayer(const LayerSpec& spec, const std::string& name) {
  const Extent in = layers_.empty() ? input_ : layers_.back().output;
  const Extent out = Extent::of(spec.shape, name);
  if (spec.residual && in != out) {
    const Shape& before = layers_.empty() ? spec_.input : layers_.back().spec.shape;
    fail(ErrorKind::Shape, {name, " is residual, so its shape ", describe(spec.shape), " must be that of its input, ",
                            describe(before), "."});
  }
  const bool dense = spec.shape.size() == 1;
  Layer layer{spec, in, out, dense && in.lines() > 1, {}, 0, parameterCount_, 0};
  layer.products = dense ? std::vector<ModeProduct>{{WeightRole::Dense, 1, in.size(), out.size(), 1, false}}
                         : bilinearProducts(in, out, layers_.empty());
  // Blocks keep the order mix, A, B whichever product comes first.
  for (const WeightRole role : {WeightRole::Mix, WeightRole::A, WeightRole::B, WeightRole::Dense}) {
    const auto product = std::ranges::find(layer.products, role, &ModeProduct::role);
    if (product == layer.products.end()) continue;
    product->offset = addBlock(role, weightShape(*product), product->from);
    const double values = static_cast<double>(product->channels * product->to) * static_cast<double>(product->span);
    if (std::max<double>(values, static_cast<double>(widest_)) * static_cast<double>(layers_.size() + 2) >
        maxValuesInPass) {
      fail(ErrorKind::Shape,
           {name, " takes the network past the limit of ", maxValuesInPass, " activations for a sample."});
    }
    widest_ = std::max(widest_, product->outputSize());
    multiplyAdds_ += values * static_cast<double>(product->from);
  }
  if (spec.bias) layer.biasOffset = addBlock(WeightRole::Bias, spec.shape, 1);
  layer.size = parameterCount_ - layer.offset;
  layers_.push_back(std::move(layer));
}

Index Architecture::addBlock(WeightRole role, Shape shape, Index fanIn) {
  double size = 1;
  for (const Index axis : shape) size *= static_cast<double>(axis);
  if (static_cast<double>(parameterCount_) + size > maxParameters) {
    fail(ErrorKind::Shape,
         {"Weights of shape ", describe(shape), " take the network past the limit of ", maxParameters, " weights."});
  }
  blocks_.push_back({std::ssize(layers_), role, std::move(shape), parameterCount_, static_cast<Index>(size), fanIn});
  return std::exchange(parameterCount_, parameterCount_ + blocks_.back().size);
}

std::string Architecture::nameOf(Index layer) const { return isHead(layer) ? "head" : join({"layers.", layer}); }

std::string Architecture::nameOf(const WeightBlock& block) const {
  constexpr std::array roles{"mix", "a", "b", "weight", "bias"};
  return join({nameOf(block.layer), ".", roles[static_cast<std::size_t>(block.role)]});
}

}  // namespace modenet
