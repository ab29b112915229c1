#pragma once

#include <memory>

#include "modenet/varying/fit/report.h"
#include "modenet/varying/teacher/teacher.h"

// What a fitted model may expect of new rows.
namespace modenet {

// Writes the report's held-out errors, and returns the intervals. They are the teacher's, plus what the model adds to
// them: its errors on its own rows, `raw` and `scaled`, as far as those pass the noise; and its `misfit`, the scaled
// mean square by which it misses the teacher between the rows.
std::shared_ptr<Uncertainty> assessByTeacher(const Teacher& teacher, const Model& model, const ErrorSums& raw,
                                             const ErrorSums& scaled, double misfit, FitReport& report);

// Without a teacher, the scaled errors on held-out rows are the floor of the intervals. Away from the table's operating
// points they widen as those of a process with the usual hyperparameters would.
std::shared_ptr<Uncertainty> uncertaintyOfHeldOut(const Table& table, const ErrorSums& scaled);

}  // namespace modenet
