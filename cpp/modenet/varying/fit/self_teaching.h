#pragma once

#include "modenet/varying/data/table.h"
#include "modenet/varying/evaluation.h"
#include "modenet/varying/fit/lessons.h"

namespace modenet {

// A model as the teacher of a smaller one.
class SelfTeaching {
 public:
  // The model and the table must outlive it. `isAlone` says that the table will hold no measurements. A classifier then
  // teaches its scores, which say more than labels, as if it were a regression.
  SelfTeaching(VaryingModel& model, Table& table, bool isAlone);

  // The local network that is to learn from the table.
  [[nodiscard]] const std::shared_ptr<Model>& student() const { return student_; }

  // For Lessons: where the model's data was if it knows that, or else the table's rows, or else typical inputs.
  [[nodiscard]] Tensor anchors() const;

  // Writes the targets of rows that were made up.
  Task teach(const Sites& sites);

  // Adds another model's differences from this one on some sites, in raw and in scaled units.
  Task compare(VaryingModel& other, const Sites& sites, ErrorSums& raw, ErrorSums& scaled);

 private:
  VaryingModel* model_;
  Table* table_;
  std::shared_ptr<Model> student_;
};

// Writes scaled inputs as a scaling's data might have been: each evenly spread, with a variance of 1.
void drawTypicalInputs(Random& random, double* inputs, Index count);

}  // namespace modenet
