#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "modenet/network/model.h"
#include "modenet/varying/columns.h"
#include "modenet/varying/uncertainty.h"

namespace modenet {

// Refuses windows, which can be neither aligned between networks nor brought to a common scaling.
void requireVariable(const NetworkSpec& spec);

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

  // `local` gives the local networks' structure and scaling; its own weights play no part.
  VaryingModel(std::shared_ptr<Model> local, std::vector<TensorProduct> layers, ThreadPool& pool, Columns columns = {},
               std::shared_ptr<Uncertainty> uncertainty = nullptr);

  [[nodiscard]] const std::shared_ptr<Model>& local() const { return local_; }
  [[nodiscard]] const std::vector<TensorProduct>& layers() const { return layers_; }
  [[nodiscard]] const Columns& columns() const { return columns_; }
  // Null if the model has no intervals.
  [[nodiscard]] const std::shared_ptr<Uncertainty>& uncertainty() const { return uncertainty_; }
  [[nodiscard]] ThreadPool& pool() const { return *pool_; }
  [[nodiscard]] Index axisCount() const { return std::ssize(layers_[0].axes); }
  // The knots, which are transformed parameters.
  [[nodiscard]] Grid grid() const;
  // Of the parameters.
  [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }

  // Refuses a parameter that its range does not accept, unless it is to be clamped.
  void requireInRange(const OperatingPoints& points, Index count) const;
  // The same for inputs. Returns them or, if any had to be clamped to what is accepted, their copy in `clamped`.
  const double* admitInputs(const double* inputs, Index count, bool clamp, std::vector<double>& clamped) const;

  // Writes a point's transformed parameters. With `clamp`, they are first brought within what was measured.
  void place(const double* point, bool clamp, double* to) const;
  // Writes all the weights at such a place or, if `along` is an axis, their derivatives along it.
  void weightsAt(const double* place, double* weights, std::vector<double>& scratch, Index along = -1) const;

  // Raw inputs to raw outputs or probabilities.
  void predict(const OperatingPoints& points, const double* inputs, Index count, double* outputs);

  // The same for rows that have been checked, at most `blockCapacity`. The answer lasts until the next call.
  const double* answerAt(const double* point, const double* inputs, bool clamp = false, Index count = 1);
  [[nodiscard]] Index blockCapacity() const { return blockCapacity_; }

  // Gives a network of the local structure the weights at one point, and the scaling.
  void freezeInto(Model& network, const OperatingPoints& point);

  // Each layer's HOSVD at its own ranks, which drops nothing, with the singular values.
  [[nodiscard]] std::vector<TpForm> canonicalForms() const;

  // The result has no intervals, since nothing is known of its errors.
  [[nodiscard]] Truncation truncated(const Reduction& reduction) const;

 private:
  // What one thread needs to predict.
  struct Workspace {
    Pass<double> pass;
    std::vector<double> weights;
    std::vector<double> place;  // that of the weights
    std::vector<double> nextPlace;
    std::vector<double> scratch;
  };

  void reserveWorkspaces(Index count);
  void moveTo(Workspace& workspace, const double* point, bool clamp) const;
  const double* answer(Workspace& workspace, const double* inputs, Index count) const;
  [[nodiscard]] std::vector<TpForm> decomposed(const Reduction& reduction) const;

  std::shared_ptr<Model> local_;
  std::vector<TensorProduct> layers_;
  ThreadPool* pool_;
  Columns columns_;
  std::shared_ptr<Uncertainty> uncertainty_;
  std::vector<Range> ranges_;
  Index blockCapacity_;
  std::vector<Workspace> workspaces_;
};

struct VaryingModel::Truncation {
  VaryingModel model;
  double weightError;  // relative, in L2 over the parameters' ranges
};

Reduction ranksOf(const std::vector<TensorProduct>& layers);

// The numbers in the cores and weighting functions.
Index parameterCount(const std::vector<TensorProduct>& layers);

}  // namespace modenet
