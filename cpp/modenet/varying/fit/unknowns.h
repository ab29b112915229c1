#pragma once

#include <vector>

#include "modenet/network/architecture.h"
#include "modenet/tensor/tensor_product.h"

namespace modenet {

// All the cores and weighting functions as one vector, θ, for a solver. With no axes, θ is one network's weights.
//
// At one operating point, θ acts on the network through few *directions*: each weight, and the value of each weighting
// function. Each direction is a dot product of a run of θ with *coefficients* that depend on the point alone:
// the terms' weights for a core, and the cardinal splines for a weighting function.
class Unknowns {
 public:
  // Directions that share their coefficients, as a [directions, coefficients] matrix in θ.
  struct Block {
    Index offset;
    Index firstDirection;
    Index directions;
    Index firstCoefficient;
    Index coefficients;

    template <typename T>
    MatrixView<T> in(T* theta) const {
      return {theta + offset, directions, coefficients};
    }
  };

  // The model at one operating point.
  struct Frame {
    std::vector<double> coefficients;
    std::vector<double> directions;  // the weights come first
    Tensor sensitivity;              // ∂weights/∂(weighting functions), [functions, weights]
    std::vector<double> scratch;
  };

  // One network.
  explicit Unknowns(const Architecture& architecture);
  // With the grid and ranks of these layers.
  explicit Unknowns(const std::vector<TensorProduct>& layers);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index axisCount() const { return std::ssize(cardinals_); }
  [[nodiscard]] Index layerCount() const { return layers_; }
  [[nodiscard]] Index weightCount() const { return weights_; }
  [[nodiscard]] Index directionCount() const { return directions_; }
  [[nodiscard]] Index coefficientCount() const { return coefficients_; }
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] const Block& core(Index layer) const { return blocks_[layer]; }
  [[nodiscard]] const Block& functions(Index layer, Index axis) const {
    return blocks_[layers_ + layer * axisCount() + axis];
  }
  [[nodiscard]] const std::vector<double>& knots(Index axis) const { return cardinals_[axis].knots(); }
  // Which weighting function of `axis` a term of a layer's core has.
  [[nodiscard]] Index functionOf(Index layer, Index term, Index axis) const {
    return functionOfTerm_[layer][term * axisCount() + axis];
  }

  [[nodiscard]] std::vector<double> pack(const std::vector<TensorProduct>& layers) const;
  [[nodiscard]] std::vector<TensorProduct> unpack(const std::vector<double>& theta) const;

  void moveTo(Frame& frame, const double* theta, const double* point, bool withSensitivity) const;

 private:
  void addBlock(Index directions, Index firstCoefficient, Index coefficients);
  void weighTerms(Frame& frame, Index layer, Index skippedAxis, double* to) const;

  std::vector<Splines> cardinals_;
  std::vector<Block> blocks_;
  std::vector<Shape> functionOfTerm_;
  Index layers_ = 0;
  Index size_ = 0;
  Index weights_ = 0;
  Index directions_ = 0;
  Index coefficients_ = 0;
};

}  // namespace modenet
