#pragma once

#include <optional>
#include <vector>

#include "modenet/varying/data/table.h"
#include "modenet/varying/evaluation.h"
#include "modenet/varying/teacher/expert.h"

namespace modenet {

// A Gaussian process for each output, over the parameters and the inputs.
//
// A network does not know how far it is from a measurement, and does anything in a hole. A process knows, but is large
// and slow. So the process fills the holes with rows for the network to learn from. It also chooses the transforms,
// finds the outliers, and gives held-out errors and intervals, all without another fit of the network.
class Teacher {
 public:
  // The survey must outlive it.
  Teacher(const Survey& survey, ThreadPool& pool) : survey_(&survey), pool_(&pool) {}

  // Whether a table of these columns can have one.
  static bool suits(const Layout& layout) {
    return layout.inputs <= mostSeparateColumns && layout.outputs <= mostSeparateColumns;
  }

  // Fits the hyperparameters, and chooses each column's transform among its candidates, of which the first is favoured.
  Task tune(const std::vector<std::vector<Transform>>& candidates);

  [[nodiscard]] const std::vector<Transform>& transforms() const { return transforms_; }
  // Along each transformed parameter, the distance over which some output changes its course.
  [[nodiscard]] std::vector<double> lengths() const;
  // Whether it would be the weakest part of a fit on a full grid, where splines can bridge the gaps instead. They do so
  // better if the rows are exact; or if the gaps are easy, and the rows more than it can make use of.
  [[nodiscard]] bool isOutclassed() const;

  // Gives the processes their rows: fewer, if they are only to check the data and not to teach.
  Task learn(bool teaches);

  // Whether the processes teach, and have seen every row. Their means are then better targets than the noisy values.
  [[nodiscard]] bool smooths() const { return smooths_; }
  // The most rows that a process has seen.
  [[nodiscard]] Index rowsSeen() const;
  // Of some transformed rows, makes the outputs that are outliers NaN and returns their rows; and smooths the others.
  [[nodiscard]] Shape review(const MatrixView<double>& rows) const;

  // Writes the targets of rows that were made up.
  Task teach(Table& table, const Sites& sites, const Model& model) const;

  // Mean squared errors of the scaled outputs: the processes' on held-out rows, and one that is negligible beside
  // theirs.
  [[nodiscard]] double lossOnRows(const Model& model) const { return lossOf(model, 1, 0); }
  [[nodiscard]] double negligibleLoss(const Model& model) const;

  // `errors` holds the model's mean squared error of each scaled output, on its own rows.
  [[nodiscard]] std::shared_ptr<Uncertainty> uncertainty(const Model& model, const std::vector<double>& errors) const;
  [[nodiscard]] const std::vector<Expert>& experts() const { return experts_; }

 private:
  void placeRows();
  [[nodiscard]] double lossOf(const Model& model, double shareOfRows, double shareOfLevels) const;
  [[nodiscard]] double varianceAtRows(Index output, Uncertainty& uncertainty) const;
  [[nodiscard]] Index affordable(Index rows) const;

  const Survey* survey_;
  ThreadPool* pool_;
  std::vector<Transform> transforms_;
  Tensor frame_;   // as in Uncertainty
  Tensor places_;  // the survey's rows in its coordinates
  std::vector<Expert> experts_;
  bool smooths_ = false;
};

}  // namespace modenet
