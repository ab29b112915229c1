#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "modenet/core/matrix_view.h"
#include "modenet/network/spec.h"

namespace modenet {

// The online rule updates the B matrices after all the others.
enum class WeightGroup : std::uint8_t { Left = 1, Right = 2, All = 3 };

constexpr bool overlap(WeightGroup a, WeightGroup b) {
  return (static_cast<unsigned>(a) & static_cast<unsigned>(b)) != 0;
}

enum class WeightRole : std::uint8_t { Mix, A, B, Dense, Bias };

// One named array inside the flat buffer of weights.
struct WeightBlock {
  Index layer;
  WeightRole role;
  Shape shape;
  Index offset;
  Index size;
  Index fanIn;

  [[nodiscard]] WeightGroup group() const { return role == WeightRole::B ? WeightGroup::Right : WeightGroup::Left; }
};

// A mode product: Y = W·X along one axis, with one W for each channel.
// A block of samples is laid out [channel][row][sample][col], so every axis is a plain matrix product over all the
// samples at once: the views below only choose strides.
struct ModeProduct {
  WeightRole role;
  Index channels;
  Index from;
  Index to;
  Index span;        // values of one sample and channel, over the other axes
  bool sharedInput;  // all channels read the same X
  Index offset = 0;

  [[nodiscard]] WeightGroup group() const { return role == WeightRole::B ? WeightGroup::Right : WeightGroup::Left; }
  [[nodiscard]] Index outputSize() const { return channels * to * span; }

  template <typename T>
  MatrixView<T> weights(T* all, Index channel) const {
    T* data = all + offset + channel * to * from;
    return role == WeightRole::B ? MatrixView<T>{data, from, to}.transposed() : MatrixView<T>{data, to, from};
  }
  template <typename T>
  MatrixView<T> input(T* block, Index samples, Index channel) const {
    return operand(block, from, samples, sharedInput ? 0 : channel);
  }
  template <typename T>
  MatrixView<T> output(T* block, Index samples, Index channel) const {
    return operand(block, to, samples, channel);
  }

 private:
  template <typename T>
  MatrixView<T> operand(T* block, Index size, Index samples, Index channel) const {
    const Index width = span * samples;
    T* data = block + channel * size * width;
    const bool lastAxis = role == WeightRole::B || role == WeightRole::Dense;
    return lastAxis ? MatrixView<T>{data, width, size}.transposed() : MatrixView<T>{data, size, width};
  }
};

// Y = f(products of X + bias), plus X if residual.
struct Layer {
  LayerSpec spec;
  Extent input;
  Extent output;
  bool flattens;  // a dense layer first puts each sample's values together
  std::vector<ModeProduct> products;
  Index biasOffset;
  Index offset;  // of the layer's weights, which are contiguous
  Index size;
};

// A network's spec, checked and turned into mode products on one flat buffer of weights. The head is the last layer.
class Architecture {
 public:
  explicit Architecture(NetworkSpec spec);

  [[nodiscard]] const NetworkSpec& spec() const { return spec_; }
  [[nodiscard]] Extent input() const { return input_; }
  [[nodiscard]] Extent output() const { return output_; }
  [[nodiscard]] const std::vector<Layer>& layers() const { return layers_; }
  [[nodiscard]] const std::vector<WeightBlock>& blocks() const { return blocks_; }
  [[nodiscard]] Index parameterCount() const { return parameterCount_; }
  // Of one sample's forward pass.
  [[nodiscard]] double multiplyAdds() const { return multiplyAdds_; }
  // The most values that one sample has anywhere in the network.
  [[nodiscard]] Index widest() const { return widest_; }
  // "layers.0" or "head", and "layers.0.a" or "head.bias"
  [[nodiscard]] std::string nameOf(Index layer) const;
  [[nodiscard]] std::string nameOf(const WeightBlock& block) const;
  [[nodiscard]] bool isHead(Index layer) const { return layer == std::ssize(spec_.layers); }

 private:
  void addLayer(const LayerSpec& spec, const std::string& name);
  Index addBlock(WeightRole role, Shape shape, Index fanIn);

  NetworkSpec spec_;
  Extent input_;
  Extent output_;
  std::vector<Layer> layers_;
  std::vector<WeightBlock> blocks_;
  Index parameterCount_ = 0;
  Index widest_ = 0;
  double multiplyAdds_ = 0;
};

}  // namespace modenet
