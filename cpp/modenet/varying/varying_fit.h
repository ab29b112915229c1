#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "modenet/varying/local_fits.h"
#include "modenet/varying/split.h"
#include "modenet/varying/varying_model.h"

namespace modenet {

struct VaryingOptions {
  enum class Method : std::uint8_t { Joint, Independent };

  NetworkSpec local;
  bool choosesHidden = false;  // the size of the local network's first layer is then the fit's to set
  Reduction reduction;
  std::optional<double> smoothness;
  std::optional<Index> iterations;
  Method method = Method::Joint;
  std::uint64_t seed = 1;
};

// Fits a parameter-varying network, as a job that can be resumed. It copies the measurements.
//
// Networks that are trained apart, as the paper has it, cannot be interpolated: their hidden units come in any order
// and sign. So one common network is fitted first, and the local ones are held near it. Their HOSVD is then only a
// start, from which cores and weighting functions are refined together. That is repeated at growing sizes, each from
// the last, and then with other smoothness, on all but some operating points; the best on those is refined on all the
// data.
class VaryingFit {
 public:
  enum class Stage : std::uint8_t { Common, Local, Joint, Final };

  VaryingFit(const Measurements& measurements, VaryingOptions options, ThreadPool& pool);
  // Only refines a model.
  VaryingFit(const Measurements& measurements, const VaryingModel& model, VaryingOptions options, ThreadPool& pool);

  void resume(Deadline deadline);

  [[nodiscard]] bool finished() const { return next_ == nullptr; }
  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] double fraction() const;
  [[nodiscard]] double loss() const { return loss_; }

  // Once it has finished.
  [[nodiscard]] VaryingModel model() const { return {best_.local, best_.layers, *pool_}; }
  [[nodiscard]] double smoothness() const { return best_.smoothness; }
  // The loss on the held-out points, of the model that was chosen by it.
  [[nodiscard]] std::optional<double> validationLoss() const { return best_.validationLoss; }

 private:
  struct Candidate {
    std::shared_ptr<Model> local;
    std::vector<TensorProduct> layers;
    double smoothness = 1;
    double trainingLoss = 0;
    std::optional<double> validationLoss;
  };
  using Step = void (VaryingFit::*)();

  void proceed(Stage stage, double share, Step next);
  void refine(Candidate candidate, const Sites& sites, Index iterations);
  [[nodiscard]] SolverSettings settings(Index iterations, double smoothness) const;
  [[nodiscard]] bool isJoint() const { return options_.method == VaryingOptions::Method::Joint; }
  [[nodiscard]] bool canGrow() const;
  [[nodiscard]] Tensor startingWeights() const;
  bool judge(double margin);

  void beginRung();
  void fitCommon();
  void fitLocals();
  void fitJointly();
  void chooseSize();
  void trySmoothness();
  void chooseSmoothness();
  void fitAll();
  void finish();

  VaryingOptions options_;
  ThreadPool* pool_;
  Candidate current_;
  Candidate best_;
  Table table_;
  Grid grid_;
  Split split_;
  std::optional<Midpoints> midpoints_;
  Index rung_ = 0;
  std::vector<Candidate> untried_;

  std::unique_ptr<Problem> problem_;
  std::unique_ptr<Solver> solver_;
  std::unique_ptr<LocalFits> locals_;
  Step next_ = &VaryingFit::fitCommon;
  Stage stage_ = Stage::Common;
  double done_ = 0;
  double share_ = 0;  // of the whole job, that the running solver stands for
  double loss_ = 0;
};

}  // namespace modenet
