#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "modenet/core/named_array.h"
#include "modenet/network/inference.h"
#include "modenet/network/training.h"

namespace modenet {

// A network of bilinear, window and dense layers that takes raw data: the class that programs use.
class MatrixNet {
 public:
  struct Options {
    std::uint64_t seed = 1;
    Optimizer optimizer = Optimizer::Adam;  // when a fit names none
    bool scaling = true;                    // false takes inputs and targets as they are
    bool blank = false;                     // true leaves the weights zero, for the caller to write
  };

  MatrixNet(NetworkSpec spec, const Options& options, ThreadPool& pool);

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Model& model() { return model_; }
  [[nodiscard]] const Architecture& architecture() const { return model_.architecture; }
  [[nodiscard]] Learner& learner() { return learner_; }

  // The job points into this network and at the samples. Nothing else may change the weights until it is destroyed.
  std::unique_ptr<Training> startFit(const Samples& samples, const Samples& validation, FitOptions options);

  // Learns from the samples once, in their order. Returns how they scored just before.
  Totals partialFit(const Samples& samples, const StepOptions& options);

  void predict(const Query& query, float* outputs);
  // For a regression whose targets float32 would blur.
  void predict(const Query& query, double* outputs);
  void classify(const Query& query, std::int32_t* classes);

  // For a classifier, `confusion` [classes][classes] counts each true class (row) by its prediction, unless it is null.
  Totals evaluate(const Samples& samples, std::int32_t* confusion = nullptr);

  // One sample's scaled input and each layer's output. They last until the next call on this network.
  std::vector<NamedArray> activations(const Samples& sample);

  // The weights, then the scalings.
  std::vector<NamedArray> weights();
  // What training needs besides, to go on exactly: the optimizer's state and what the scalings know of a stream.
  std::vector<NamedArray> trainingState();

 private:
  Options options_;
  Model model_;
  Runners runners_;
  Learner learner_;
};

}  // namespace modenet
