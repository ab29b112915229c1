#pragma once

#include <optional>
#include <vector>

#include "modenet/core/deadline.h"
#include "modenet/core/task.h"
#include "modenet/dynamic/dynamic_model.h"
#include "modenet/dynamic/fit/options.h"
#include "modenet/varying/fit/status.h"

namespace modenet {

// The errors are relative errors of free runs.
struct DynamicReport {
  std::optional<double> trainingError;
  std::optional<double> heldOutError;
  std::optional<double> linearError;     // on the same held-out stretches
  std::optional<double> reductionError;  // against the model that it was reduced from
  Index order = 0;                       // of the largest member, and its units
  Index hidden = 0;
  bool heldOutPoints = false;  // whether the error between operating points is part of the held-out one
  Shape outliers;              // steps, counted through the records
  Shape idleInputs;            // those that never moved
};

struct DynamicJob {
  std::vector<Record> records;
  Channels channels;
  DynamicOptions options;
  ThreadPool* pool;
  FitStatus status;
  std::optional<DynamicModel> model;
  DynamicReport report;
};

// Identifies a dynamic system from time records, as a job that can be resumed. The records' arrays must outlive it.
class DynamicFit {
 public:
  DynamicFit(std::vector<Record> records, const Channels& channels, DynamicOptions options, ThreadPool& pool);
  // Fits a model of lower ranks to another's runs, and to the records if there are any.
  DynamicFit(std::vector<Record> records, const DynamicModel& model, const Reduction& reduction, DynamicOptions options,
             ThreadPool& pool);
  // Its task points at its job.
  DynamicFit(const DynamicFit&) = delete;
  DynamicFit& operator=(const DynamicFit&) = delete;

  void resume(Deadline deadline);

  [[nodiscard]] bool finished() const { return task_.finished(); }
  [[nodiscard]] double fraction() const { return finished() ? 1 : status().progress.fraction(status().ofStage); }
  [[nodiscard]] const FitStatus& status() const { return job_.status; }

  // Once it has finished.
  [[nodiscard]] DynamicModel model() const;
  [[nodiscard]] const DynamicReport& report() const { return job_.report; }

 private:
  DynamicJob job_;
  Task task_;
};

}  // namespace modenet
