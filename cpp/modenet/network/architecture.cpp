#include "modenet/network/architecture.h"

#include <algorithm>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/network/window_layout.h"

namespace modenet {
namespace {

// These keep a network, with its optimizer and every thread's activations, well within wasm's 2 GB.
constexpr double maxParameters = 1 << 24;
constexpr double maxValuesInPass = 1 << 25;
constexpr std::size_t maxLayers = 256;

// In multiply-adds: scaling or activating one value, and a sample's calls and loss.
constexpr double costOfValue = 6;
constexpr double costOfSample = 500;

// A·X·B, after the channels are mixed if there are several.
std::vector<ModeProduct> bilinearProducts(Extent in, Extent out, bool aFirst) {
  std::vector<ModeProduct> products;
  if (in.channels > 1) in = products.emplace_back(WeightRole::Mix, in, Extent{out.channels, in.rows, in.cols}).output();
  const Extent between{out.channels, aFirst ? out.rows : in.rows, aFirst ? in.cols : out.cols};
  products.emplace_back(aFirst ? WeightRole::A : WeightRole::B, in, between);
  products.emplace_back(aFirst ? WeightRole::B : WeightRole::A, between, out);
  return products;
}

// A training step does each product three times: forward, for its weights and for its input. The network's very first
// product needs no gradient for its input.
bool isAFirstCheaper(Extent in, Extent out, bool isFirstLayer) {
  const double firstShare = isFirstLayer && in.channels == 1 ? 2.0 / 3 : 1;
  const auto volume = [](Index a, Index b, Index c) { return static_cast<double>(a * b) * static_cast<double>(c); };
  return firstShare * volume(in.rows, in.cols, out.rows) + volume(out.rows, out.cols, in.cols) <=
         firstShare * volume(in.rows, in.cols, out.cols) + volume(out.rows, out.cols, in.rows);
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
  footprint_.widest = input_.size();
  operations_.emplace_back(ScaleInputs{{}, input_});
  for (LayerSpec& layer : spec_.layers) {
    addLayer(layer, join({"layers[", layers_.size(), "]"}),
             spec_.head == Head::Cells && &layer == &spec_.layers.back());
    layer.shape = layers_.back().spec.shape;
  }
  if (spec_.head != Head::Cells) {
    addLayer({headShape(spec_, output_), spec_.headActivation, spec_.headBias}, "output", true);
    flatten();
  } else if (!layers_.empty() && layers_.back().output.size() >= output_.size()) {
    operations_.emplace_back(Cells{{}, layers_.back().output, output_.size()});
  } else {
    fail(ErrorKind::Shape, {"The last layer must have a cell for each of the ", output_.size(), " outputs."});
  }
  operations_.push_back(spec_.classifies ? Operation(Softmax{{}, output_.size()}) : UnscaleOutputs{{}, output_.size()});
  footprint_.cover(operations_);
  addBothOrders();
  forwardCost_ = multiplyAdds_ + costOfValue * static_cast<double>(input_.size()) + costOfSample;
  for (const Layer& layer : layers_) forwardCost_ += costOfValue * static_cast<double>(layer.output.size());
}

void Architecture::addLayer(LayerSpec spec, const std::string& name, bool isLast) {
  const Extent in = layers_.empty() ? input_ : layers_.back().output;
  const Shape& before = layers_.empty() ? spec_.input : layers_.back().spec.shape;
  WindowLayout layout;
  if (spec.window) {
    layout = layOut(*spec.window, before, name);
    if (!spec.shape.empty() && spec.shape != layout.output) {
      fail(ErrorKind::Shape,
           {name, " has the shape ", describe(spec.shape), ", but its window gives ", describe(layout.output), "."});
    }
    spec.shape = layout.output;
  }
  const Extent out = Extent::of(spec.shape, name);
  if (spec.residual && in != out) {
    fail(ErrorKind::Shape, {name, " is residual, so its shape ", describe(spec.shape), " must be that of its input, ",
                            describe(before), "."});
  }
  Layer layer{spec, in, out, parameterCount_};
  layer.firstOperation = std::ssize(operations_);
  if (spec.residual) operations_.emplace_back(BeginResidual{{}, in});
  if (spec.window) {
    addWindow(*spec.window, layout.window, name);
  } else {
    addProducts(layer, name);
  }

  // A window's channel has one bias for all its positions.
  const Shape biasShape = spec.window ? Shape{spec.shape[0]} : spec.shape;
  if (spec.bias) layer.biasOffset = addBlock(WeightRole::Bias, biasShape, 1);
  if (spec.bias || spec.activation != Activation::Identity) {
    operations_.emplace_back(BiasActivation{{},
                                            out,
                                            spec.activation,
                                            spec.bias ? std::optional(layer.biasOffset) : std::nullopt,
                                            spec.window ? out.size() / biasShape[0] : 1});
  }
  // The layer before a pooling has had its dropout.
  if (!isLast && spec.kind() != LayerKind::Pool) operations_.emplace_back(Dropout{{}, out, layers_.size()});
  if (spec.residual) operations_.emplace_back(EndResidual{{}, out});
  layer.size = parameterCount_ - layer.offset;
  layer.endOperation = std::ssize(operations_);
  layers_.push_back(std::move(layer));
}

void Architecture::addProducts(const Layer& layer, const std::string& name) {
  std::vector<ModeProduct> products;
  if (layer.spec.kind() == LayerKind::Dense) {
    flatten();
    products.emplace_back(WeightRole::Dense, layer.input.flat(), layer.output);
  } else {
    products = bilinearProducts(layer.input, layer.output, isAFirstCheaper(layer.input, layer.output, layers_.empty()));
  }
  allocate(products, name);
  for (const ModeProduct& product : products) operations_.emplace_back(product);
}

void Architecture::addWindow(const WindowSpec& spec, const Window& window, const std::string& name) {
  if (spec.pooling) {
    operations_.emplace_back(Pool{{}, window, *spec.pooling});
    widenTo(static_cast<double>(window.input().size()), name);
    if (spec.size.empty()) flatten();
    return;
  }
  const auto [channels, rows, cols, ofSeries] = window;
  widenTo(static_cast<double>(channels * rows.from) * static_cast<double>(cols.size) * static_cast<double>(cols.to),
          name);
  Shape shape{spec.channels, channels, cols.size};
  if (!ofSeries) shape.insert(shape.begin() + 1, rows.size);
  const Index offset = addBlock(WeightRole::Window, shape, 1);
  const WindowProduct product{{}, window, spec.channels, offset};
  blocks_.back().fanIn = product.fanIn();
  widenTo(static_cast<double>(product.output().size()), name);
  multiplyAdds_ += product.multiplyAdds();
  operations_.emplace_back(Unfold{{}, window});
  operations_.emplace_back(product);
}

void Architecture::widenTo(double values, const std::string& name) {
  const double widest = std::max(values, static_cast<double>(footprint_.widest));
  if (widest * static_cast<double>(layers_.size() + 2) > maxValuesInPass)
    fail(ErrorKind::Shape,
         {name, " takes the network past the limit of ", maxValuesInPass, " activations for a sample."});
  footprint_.widest = static_cast<Index>(widest);
}

// Gives the products their weights. Those keep the order mix, A, B whichever product comes first.
void Architecture::allocate(std::vector<ModeProduct>& products, const std::string& name) {
  for (const WeightRole role : {WeightRole::Mix, WeightRole::A, WeightRole::B, WeightRole::Dense}) {
    const auto product = std::ranges::find(products, role, &ModeProduct::role);
    if (product == products.end()) continue;
    product->offset = addBlock(role, weightShape(*product), product->from);
    widenTo(product->multiplyAdds() / static_cast<double>(product->from), name);
    multiplyAdds_ += product->multiplyAdds();
  }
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

void Architecture::flatten() {
  const Extent extent = outputOf(operations_.back());
  if (extent != extent.flat()) operations_.emplace_back(Flatten{{}, extent});
}

void Architecture::addBothOrders() {
  const bool isBare = spec_.layers.empty() && !spec_.headBias && spec_.headActivation == Activation::Identity;
  if (!isBare || spec_.head != Head::Bilinear || input_.channels > 1 || output_.channels > 1) return;
  for (const bool aFirst : {false, true}) {
    std::vector<Operation>& list = endingIn_[aFirst ? 1 : 0];
    for (ModeProduct& product : bilinearProducts(input_, layers_[0].output, aFirst)) {
      product.offset = std::ranges::find(blocks_, product.role, &WeightBlock::role)->offset;
      list.emplace_back(product);
    }
    footprint_.cover(list);
  }
}

std::vector<ModeProduct> Architecture::productsOf(const Layer& layer) const {
  std::vector<ModeProduct> products;
  for (const Operation& operation : operationsOf(layer)) {
    if (const auto* product = std::get_if<ModeProduct>(&operation)) products.push_back(*product);
  }
  return products;
}

Index Architecture::blockCapacity() const {
  // An operand and a result of this many values fit in or near the first-level cache.
  constexpr Index valuesInCache = 6400;
  // A few wide samples overflow that cache, but fill the tiles of a dense head, which counts for more.
  constexpr Index samplesInTile = 4;
  constexpr Index mostValuesForTile = 32768;
  // More gain nothing, and a batch is seldom larger.
  constexpr Index mostSamples = 64;
  // A window's products take a row at a time, and need several samples to make that long.
  constexpr Index valuesForWindows = 44'000;
  // Every block streams all the weights once, so a network that is mostly weights wants more samples.
  const Index values = std::max(spec_.hasWindows() ? valuesForWindows : valuesInCache, parameterCount_ / 4);
  const Index fewest = std::clamp<Index>(mostValuesForTile / footprint_.widest, 1, samplesInTile);
  const Index samples = std::clamp(values / footprint_.widest, fewest, mostSamples);
  // Whole groups of four fill the packets of a window's rows.
  return spec_.hasWindows() && samples > samplesInTile ? samples / samplesInTile * samplesInTile : samples;
}

std::string Architecture::nameOf(Index layer) const { return isHead(layer) ? "head" : join({"layers.", layer}); }

std::string Architecture::nameOf(const WeightBlock& block) const {
  constexpr std::array roles{"mix", "a", "b", "weight", "bias", "weight"};
  return join({nameOf(block.layer), ".", roles[static_cast<std::size_t>(block.role)]});
}

}  // namespace modenet
