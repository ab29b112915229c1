#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "modenet/network/model.h"
#include "modenet/network/pass.h"
#include "modenet/tensor/tensor_product.h"

namespace modenet {

// Ranks for each layer, or one set for all layers; and a tolerance on each layer's weights.
struct Reduction {
  std::vector<Shape> ranks;
  std::optional<double> tolerance;

  [[nodiscard]] bool given() const { return !ranks.empty() || tolerance; }
  void validate(Index layers, Index axes) const;
  [[nodiscard]] HosvdOptions forLayer(Index layer) const;
};

// A network whose weights are functions of some parameters, W(p) = core ⊠ₙ vₙ(pₙ), with one core and one set of
// weighting functions for each layer (Rövid et al., section 3).
class VaryingModel {
 public:
  // `local` gives the local networks' structure and scaling; its own weights play no part.
  VaryingModel(std::shared_ptr<Model> local, std::vector<TensorProduct> layers, ThreadPool& pool);

  [[nodiscard]] const std::shared_ptr<Model>& local() const { return local_; }
  [[nodiscard]] const std::vector<TensorProduct>& layers() const { return layers_; }
  [[nodiscard]] Index axisCount() const { return std::ssize(layers_[0].axes); }
  [[nodiscard]] Grid grid() const;

  // What errors call the parameters. Empty for "p[0]" and so on.
  std::vector<std::string> names;

  // Refuses or clamps, in place, the parameters of [count][axes] that lie outside the grid.
  void admit(double* points, Index count, bool clamp) const;

  // The local network's weights at a point that has been admitted. They last until the next call.
  const std::vector<double>& weightsAt(const double* point);

  // Raw inputs to raw outputs or probabilities. `pointStride` is 0 when all the rows share one point.
  void predict(const double* points, Index pointStride, const double* inputs, Index count, double* outputs);

  // The layers in canonical form, truncated.
  [[nodiscard]] std::vector<TpForm> decomposed(const Reduction& reduction) const;

 private:
  struct Lane {
    Pass<double> pass;
    std::vector<double> weights;
    std::vector<double> point;  // that of the weights
    std::vector<double> scratch;
  };

  void reserveLanes(Index count);
  void moveTo(Lane& lane, const double* point) const;
  void predictBlock(Lane& lane, const double* inputs, Index count, double* outputs) const;

  std::shared_ptr<Model> local_;
  std::vector<TensorProduct> layers_;
  ThreadPool* pool_;
  std::vector<Lane> lanes_;
};

// The numbers in the cores and weighting functions.
Index parameterCount(const std::vector<TensorProduct>& layers);

}  // namespace modenet
