#pragma once

#include <optional>

#include "modenet/core/deadline.h"
#include "modenet/core/task.h"
#include "modenet/varying/data/measurements.h"
#include "modenet/varying/fit/options.h"
#include "modenet/varying/fit/report.h"
#include "modenet/varying/fit/status.h"

namespace modenet {

// What a job is given, and what it gives.
struct FitJob {
  Measurements measurements;
  VaryingOptions options;
  ThreadPool* pool;
  FitStatus status;
  std::optional<VaryingModel> model;
  FitReport report;
};

// Fits or reduces a parameter-varying network, as a job that can be resumed. The measurements must outlive it.
class VaryingFit {
 public:
  VaryingFit(const Measurements& measurements, VaryingOptions options, ThreadPool& pool);
  // Truncates a model to the options' ranks or tolerance, and refines it. There may be no measurements.
  VaryingFit(const Measurements& measurements, const VaryingModel& model, VaryingOptions options, ThreadPool& pool);
  // Its task points at its job.
  VaryingFit(const VaryingFit&) = delete;
  VaryingFit& operator=(const VaryingFit&) = delete;

  void resume(Deadline deadline);

  [[nodiscard]] bool finished() const { return task_.finished(); }
  [[nodiscard]] double fraction() const { return finished() ? 1 : status().progress.fraction(status().ofStage); }
  [[nodiscard]] const FitStatus& status() const { return job_.status; }

  // Once it has finished.
  [[nodiscard]] VaryingModel model() const;
  [[nodiscard]] const FitReport& report() const { return job_.report; }

 private:
  FitJob job_;
  Task task_;
};

}  // namespace modenet
