#pragma once

#include <array>
#include <string>
#include <vector>

#include "modenet/network/spec.h"
#include "modenet/ops/pass.h"

namespace modenet {

// One named array inside the flat buffer of weights.
struct WeightBlock {
  Index layer;
  WeightRole role;
  Shape shape;
  Index offset;
  Index size;
  Index fanIn;

  [[nodiscard]] WeightGroup group() const { return groupOf(role); }
};

// Where a layer of the spec, or the head, has gone in the weights and in the operations.
struct Layer {
  LayerSpec spec;
  Extent input;
  Extent output;
  Index offset;  // of its weights, which are contiguous
  Index size = 0;
  Index biasOffset = 0;
  Index firstOperation = 0;
  Index endOperation = 0;
};

// A network's spec, checked and lowered to a list of operations on one flat buffer of weights.
// A head that has weights is the last layer.
class Architecture {
 public:
  explicit Architecture(NetworkSpec spec);

  [[nodiscard]] const NetworkSpec& spec() const { return spec_; }
  [[nodiscard]] Extent input() const { return input_; }
  [[nodiscard]] Extent output() const { return output_; }

  // From raw samples to raw outputs or probabilities.
  [[nodiscard]] Operations operations() const { return operations_; }
  // All but the first and last of those: from a block of scaled inputs to the flat scores that a loss takes.
  [[nodiscard]] Operations body() const { return operations().subspan(1, operations_.size() - 2); }
  [[nodiscard]] Operations operationsOf(const Layer& layer) const {
    return operations().subspan(layer.firstOperation, layer.endOperation - layer.firstOperation);
  }
  [[nodiscard]] std::vector<ModeProduct> productsOf(const Layer& layer) const;

  // Whether the body is A·X·B and no more.
  [[nodiscard]] bool isBilinearMap() const { return !endingIn_[0].empty(); }
  // The body of such a network for one sample, in the order that puts the product by A (Left) or B (Right) last.
  [[nodiscard]] Operations bodyEndingIn(WeightGroup group) const {
    return endingIn_[group == WeightGroup::Left ? 0 : 1];
  }

  // Covers all these lists.
  [[nodiscard]] const Footprint& footprint() const { return footprint_; }
  // How many samples to take at once: enough to fill the kernels' tiles, few enough to stay in cache.
  [[nodiscard]] Index blockCapacity() const;
  // Of the products in one sample's forward pass.
  [[nodiscard]] double multiplyAdds() const { return multiplyAdds_; }
  // The same, with an allowance for the work between the products.
  [[nodiscard]] double forwardCost() const { return forwardCost_; }

  [[nodiscard]] const std::vector<Layer>& layers() const { return layers_; }
  [[nodiscard]] const std::vector<WeightBlock>& blocks() const { return blocks_; }
  [[nodiscard]] Index parameterCount() const { return parameterCount_; }
  // "layers.0" or "head", and "layers.0.a" or "head.bias"
  [[nodiscard]] std::string nameOf(Index layer) const;
  [[nodiscard]] std::string nameOf(const WeightBlock& block) const;
  [[nodiscard]] bool isHead(Index layer) const { return layer == std::ssize(spec_.layers); }

 private:
  void addLayer(LayerSpec spec, const std::string& name, bool isLast);
  void addProducts(const Layer& layer, const std::string& name);
  void addWindow(const WindowSpec& spec, const Window& window, const std::string& name);
  void widenTo(double values, const std::string& name);
  void allocate(std::vector<ModeProduct>& products, const std::string& name);
  Index addBlock(WeightRole role, Shape shape, Index fanIn);
  void flatten();
  void addBothOrders();

  NetworkSpec spec_;
  Extent input_;
  Extent output_;
  std::vector<Operation> operations_;
  std::array<std::vector<Operation>, 2> endingIn_;
  Footprint footprint_;
  std::vector<Layer> layers_;
  std::vector<WeightBlock> blocks_;
  Index parameterCount_ = 0;
  double multiplyAdds_ = 0;
  double forwardCost_ = 0;
};

}  // namespace modenet
