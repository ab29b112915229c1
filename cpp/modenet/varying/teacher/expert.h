#pragma once

#include <memory>
#include <vector>

#include "modenet/varying/data/survey.h"
#include "modenet/varying/teacher/cross_check.h"
#include "modenet/varying/teacher/outlier_rule.h"
#include "modenet/varying/uncertainty.h"

namespace modenet {

// The Gaussian process of one output. Its hyperparameters come from few rows, where trying many is cheap; it is then
// given many rows once. `places` are the coordinates of all the survey's rows.
class Expert {
 public:
  // The survey must outlive it.
  Expert(const Survey& survey, Index output, Transform transform, ThreadPool& pool);

  // Fits the hyperparameters to so many random rows, without their outliers.
  Task tune(const Tensor& places, Index rows);
  // Fits them again to the same rows, in other coordinates or through another transform, and checks the result.
  Task retune(const Tensor& places, Transform transform);
  // Takes so many rows that are spread as widely as can be, removes their outliers, and checks the result.
  Task learn(const Tensor& places, Index rows, Index landmarks);

  [[nodiscard]] Transform transform() const { return transform_; }
  // Of the last tuning, as the negative log likelihood of the raw values. It compares across transforms.
  [[nodiscard]] double cost() const { return cost_; }
  // That, plus the same for its raw errors on held-out levels, by which a user will judge it.
  [[nodiscard]] double costInRawUnits() const;
  [[nodiscard]] const CrossCheck& check() const { return check_; }
  [[nodiscard]] const GaussianProcess& process() const { return learned_ ? *learned_ : *tuned_; }

  // These need `learn`.
  [[nodiscard]] bool hasSeenEveryRow() const { return hasSeenEveryRow_; }
  [[nodiscard]] const Uncertainty::Map& map() const { return map_; }
  // `values` is the column of this output's transformed values at some places. Makes its outliers NaN, and appends
  // their rows. With `smooths`, the others are replaced by the process's means.
  void review(const Tensor& places, const MatrixView<double>& values, bool smooths, Shape& outliers) const;

 private:
  [[nodiscard]] GaussianProcess::Observations observationsOf(const Tensor& places, const Shape& rows) const;
  Task score();

  const Survey* survey_;
  Index column_;
  Transform transform_;
  ThreadPool* pool_;
  Shape measured_;  // the survey's rows that have this output, in random order
  Shape tuningRows_;
  GaussianProcess::Hyperparameters hyperparameters_;
  double cost_ = 0;
  CrossCheck check_;
  std::shared_ptr<GaussianProcess> tuned_;
  std::shared_ptr<GaussianProcess> learned_;
  std::shared_ptr<OutlierRule> rule_;
  Uncertainty::Map map_;
  bool hasSeenEveryRow_ = false;
};

}  // namespace modenet
