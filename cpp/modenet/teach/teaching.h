#pragma once

#include <memory>
#include <vector>

#include "modenet/core/deadline.h"
#include "modenet/teach/blending.h"
#include "modenet/teach/classifier.h"

namespace modenet {

// Makes a Classifier from examples, as a job that can be resumed. A few hundred of them, the landmarks, decide all that
// costs more than linear time. Any others only join in the head's fit.
class Teaching {
 public:
  // Each label from 0 to before `classes` must have an example. Their values must outlive the job.
  Teaching(SampleKind kind, std::vector<Example> examples, Index classes, std::uint64_t seed, ThreadPool& pool);
  // The task points at this object.
  Teaching(const Teaching&) = delete;
  Teaching& operator=(const Teaching&) = delete;

  void resume(Deadline deadline);
  [[nodiscard]] bool finished() const { return task_.finished(); }
  [[nodiscard]] double fraction() const { return finished() ? 1 : fraction_; }

  // Once it has finished. The probabilities, [examples][classes], are each example's when it is left out.
  [[nodiscard]] std::unique_ptr<Classifier> takeClassifier() { return std::move(classifier_); }
  [[nodiscard]] std::span<const float> leftOutProbabilities() const { return probabilities_; }

 private:
  Task run();
  Task findLandmarkFeatures();
  void standardize();
  void weighViews(const std::vector<double>& shares);
  Task takeInOthers(Blend& blend, std::vector<double>& variances);
  void setHead(const Tensor& coefficients);
  void judge(const Tensor& scores, const Familiarity::LeftOut& leftOut);

  [[nodiscard]] const Sample& sampleAt(Index place) const { return examples_[order_[place]].sample; }
  [[nodiscard]] std::vector<std::int32_t> scoredAmong(Index count) const;
  [[nodiscard]] MatrixView<float> features();

  std::vector<Example> examples_;
  Index classes_;
  std::vector<std::int32_t> order_;   // the classes take turns, so that each has its share of the landmarks
  std::vector<std::int32_t> labels_;  // in that order
  Index landmarks_;
  ThreadPool* pool_;
  std::unique_ptr<Classifier> classifier_;
  std::vector<Classifier::Workspace> workspaces_;
  Buffer<float> features_;  // of the landmarks
  std::vector<float> probabilities_;
  double fraction_ = 0;
  Task task_ = run();
};

}  // namespace modenet
