#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "modenet/network/model.h"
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
  struct Truncation;

  // `local` gives the local networks' structure and scaling; its own weights play no part. Errors call the parameters
  // by their `names`, or else "p[0]" and so on.
  VaryingModel(std::shared_ptr<Model> local, std::vector<TensorProduct> layers, ThreadPool& pool,
               std::vector<std::string> names = {});

  [[nodiscard]] const std::shared_ptr<Model>& local() const { return local_; }
  [[nodiscard]] const std::vector<TensorProduct>& layers() const { return layers_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] Index axisCount() const { return std::ssize(layers_[0].axes); }
  [[nodiscard]] Grid grid() const;

  void requireInRange(const OperatingPoints& points, Index count) const {
    layers_[0].requireInRange(points, count, names_);
  }

  // Raw inputs to raw outputs or probabilities.
  void predict(const OperatingPoints& points, const double* inputs, Index count, double* outputs);

  // The same for one row that has been checked. The answer lasts until the next call.
  const double* answerAt(const double* point, const double* inputs);

  // Gives a network of the local structure the weights at one point, and the scaling.
  void freezeInto(Model& network, const OperatingPoints& point);

  // Each layer's HOSVD at its own ranks, which drops nothing, with the singular values.
  [[nodiscard]] std::vector<TpForm> canonicalForms() const;

  [[nodiscard]] Truncation truncated(const Reduction& reduction) const;

 private:
  // What one thread needs to predict.
  struct Workspace {
    Pass<double> pass;
    std::vector<double> weights;
    std::vector<double> point;  // that of the weights
    std::vector<double> scratch;
  };

  void reserveWorkspaces(Index count);
  void moveTo(Workspace& workspace, const double* point) const;
  const double* answer(Workspace& workspace, const double* point, const double* inputs, Index count) const;
  [[nodiscard]] std::vector<TpForm> decomposed(const Reduction& reduction) const;

  std::shared_ptr<Model> local_;
  std::vector<TensorProduct> layers_;
  ThreadPool* pool_;
  std::vector<std::string> names_;
  std::vector<Workspace> workspaces_;
};

struct VaryingModel::Truncation {
  VaryingModel model;
  double weightError;  // relative, in L2 over the parameters' ranges
};

// The numbers in the cores and weighting functions.
Index parameterCount(const std::vector<TensorProduct>& layers);

}  // namespace modenet
