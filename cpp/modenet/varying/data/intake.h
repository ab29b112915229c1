#pragma once

#include <cstdint>
#include <vector>

#include "modenet/varying/data/survey.h"
#include "modenet/varying/data/table.h"
#include "modenet/varying/evaluation.h"

namespace modenet {

class Teacher;

// The way from the user's rows to a table, and what is found along it. Call its tasks in their order.
class Intake {
 public:
  // The measurements must outlive it.
  Intake(const Measurements& measurements, const Architecture& architecture);

  Task takeSurvey(const Columns& columns, bool findsStrays);

  // Fills the table through the model's scalings. A teacher, if there is one, reviews the outputs.
  Task load(const Model& model, const Columns& columns, const Teacher* teacher);

  // Treats as outliers the values that a model of this table misses by far more than the rest.
  Task setAsideWhatContradicts(VaryingModel& model);

  // Adds the model's errors on some of the measured sites, in raw and in scaled units. Outliers count as missing.
  Task measure(VaryingModel& model, const Sites& sites, bool clamp, ErrorSums& raw, ErrorSums& scaled) const;

  // The rows of which some value was set aside, in rising order.
  [[nodiscard]] Shape outliers() const;

  // For the inputs of the model that the table was loaded with.
  [[nodiscard]] std::vector<Range> inputRanges(const Model& model) const;

  Survey survey;
  Table table;
  // Of the transformed parameters and inputs in the table.
  std::vector<double> lowest;
  std::vector<double> highest;

 private:
  void append(const double* values, Index source, const Model& model);

  Measurements measurements_;
  RowOrder order_;
  std::vector<char> isOutlier_;
};

}  // namespace modenet
